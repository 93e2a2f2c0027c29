<opencv_storage><cascade><stageType>BOOST</stageType><featureType>HAAR</featureType>
<height>20</height><width>20</width>
<stages><_><stageThreshold>-1</stageThreshold><weakClassifiers>
<_><internalNodes>1 -2 0 0.01 0 -1 1 -0.2</internalNodes><leafValues>0.5 -0.5 1</leafValues></_>
</weakClassifiers></_></stages>
<features>
<_><rects><_>2 2 16 8 -1</_><_>2 6 16 4 2</_></rects></_>
<_><rects><_>10 2 6 6 -1</_><_>10 2 3 6 2</_></rects><tilted>1</tilted></_>
</features></cascade></opencv_storage>
