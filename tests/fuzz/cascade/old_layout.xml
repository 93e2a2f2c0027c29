<opencv_storage><face type_id="opencv-haar-classifier"><size>20 20</size>
<stages><_><trees><_><_>
<feature><rects><_>2 2 16 8 -1</_><_>2 6 16 4 2</_></rects><tilted>0</tilted></feature>
<threshold>0.01</threshold><left_val>0.5</left_val><right_val>-0.5</right_val>
</_></_></trees><stage_threshold>-1</stage_threshold><parent>-1</parent><next>-1</next></_></stages>
</face></opencv_storage>
