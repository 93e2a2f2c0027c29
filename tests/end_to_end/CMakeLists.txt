# Debian's interpreter, since it is the one that sees Debian's pytest.
set(FACETRACKD_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, jsonschema and gi")

file(GLOB test_files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS test_files)
  cmake_path(GET file STEM name)
  add_test(NAME end_to_end.${name} COMMAND ${FACETRACKD_PYTHON} -B -m pytest ${file})
  set_tests_properties(end_to_end.${name} PROPERTIES
    ENVIRONMENT FACETRACKD=$<TARGET_FILE:facetrackd>
    TIMEOUT 300)
endforeach()

# These load the host, or expect it to keep up.
set_tests_properties(end_to_end.test_soak end_to_end.test_camera_faults end_to_end.test_page
  end_to_end.test_page_setup PROPERTIES PROCESSORS 2)

# It waits for most of its four minutes, so it starts first and runs beside the others.
set_tests_properties(end_to_end.test_cluster_failures PROPERTIES TIMEOUT 600 COST 1000)

# ctest hides the output of a test that passes, so a skip has to be the whole entry's result.
set_tests_properties(end_to_end.test_crowds end_to_end.test_network end_to_end.test_opencl
  end_to_end.test_restream end_to_end.test_with_gpu end_to_end.test_without_gpu
  end_to_end.test_chart end_to_end.test_cluster_failures
  end_to_end.test_cluster_history end_to_end.test_cluster_http end_to_end.test_cluster_page
  end_to_end.test_cluster_mqtt end_to_end.test_cluster_pods
  PROPERTIES SKIP_REGULAR_EXPRESSION "=+ [0-9]+ skipped in")
