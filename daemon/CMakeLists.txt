add_subdirectory(video)
add_subdirectory(outputs)
add_subdirectory(pipeline)
add_subdirectory(cli)
