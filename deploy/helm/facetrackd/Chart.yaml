apiVersion: v2
name: facetrackd
description: Detects, tracks and counts faces on many cameras, which its pods share
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
