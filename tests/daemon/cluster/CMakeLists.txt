facetrackd_test(cluster facetrackd::cluster)
