# Programs that the measuring scripts run. They are not installed.
find_opencv_modules(core imgproc objdetect tracking video)

add_executable(opencv_peer opencv_peer.cpp)
target_link_libraries(opencv_peer PRIVATE facetrackd::video fmt::fmt OpenCV::core OpenCV::imgproc
  OpenCV::objdetect OpenCV::tracking OpenCV::video)

add_executable(light_match light_match.cpp)
target_link_libraries(light_match PRIVATE facetrackd::tracking facetrackd::video fmt::fmt)

add_executable(cluster_member cluster_member.cpp)
target_link_libraries(cluster_member PRIVATE facetrackd::cluster fmt::fmt)
