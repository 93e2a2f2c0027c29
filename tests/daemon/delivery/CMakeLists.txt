facetrackd_test(delivery SOURCES spool_test.cpp LIBRARIES facetrackd::delivery)
