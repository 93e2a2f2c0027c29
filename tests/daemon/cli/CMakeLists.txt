facetrackd_test(cli SOURCES box_list_test.cpp rapl_test.cpp LIBRARIES facetrackd::file_readers)
