# Plots the CSV of speed.py: gnuplot -c sizes.gnuplot CSV SVG

set terminal svg size 920,680 font "sans-serif,12" background "white"
set output ARG2
set datafile separator ","
set multiplot layout 2,2
set logscale xy
set xrange [0.06:45]
set yrange [0.1:1e5]
set xtics ("320x240" 0.0768, "640x480" 0.3072, "720p" 0.9216, "1080p" 2.0736, "4K" 8.2944, "8K" 33.1776)
set ytics ("0.1" 0.1, "1" 1, "10" 10, "100" 100, "1,000" 1e3, "10,000" 1e4, "100,000" 1e5)
set ylabel "scans a second"
set grid linecolor "#dddddd" linetype 1
set key bottom left Left reverse

colours = "#0072b2 #009e73 #e69f00 #d55e00"
panels = "crowded,frontalface_default crowded,frontalface_alt2 crowded,lbp_frontalface blank,frontalface_default"
do for [panel in panels] {
  comma = strstrt(panel, ",")
  set title panel[comma + 1:] . ", " . panel[:comma - 1] noenhanced
  plot for [column = 5:8] ARG1 \
    using (strcol(1) . "," . strcol(2) eq panel ? $3 * $4 / 1e6 : NaN):column \
    with linespoints linewidth 2 pointtype 11 - column pointsize 0.6 \
    linecolor rgb word(colours, column - 4) title columnheader(column)
  unset key
}
