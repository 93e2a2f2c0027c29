<opencv_storage><cascade><stageType>BOOST</stageType><featureType>LBP</featureType>
<height>24</height><width>24</width><featureParams><maxCatCount>256</maxCatCount></featureParams>
<stages><_><stageThreshold>-1</stageThreshold><weakClassifiers>
<_><internalNodes>0 -1 0 -1 7 0 -65536 1 2 3 4</internalNodes><leafValues>0.5 -0.5</leafValues></_>
</weakClassifiers></_></stages>
<features><_><rect>3 0 7 8</rect></_></features></cascade></opencv_storage>
