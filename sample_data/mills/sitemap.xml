<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>http://mills.test/</loc></url>
  <url><loc>http://mills.test/wheels/</loc></url>
  <url><loc>http://mills.test/wheels/overshot.html</loc></url>
  <url><loc>http://mills.test/wheels/undershot.html</loc></url>
  <url><loc>http://mills.test/wheels/breastshot.html</loc></url>
  <url><loc>http://mills.test/wheels/horizontal.html</loc></url>
  <url><loc>http://mills.test/wheels/leats.html</loc></url>
  <url><loc>http://mills.test/wind/</loc></url>
  <url><loc>http://mills.test/wind/post-mill.html</loc></url>
  <url><loc>http://mills.test/wind/tower-mill.html</loc></url>
  <url><loc>http://mills.test/wind/sails.html</loc></url>
  <url><loc>http://mills.test/wind/fantail.html</loc></url>
  <url><loc>http://mills.test/tide/</loc></url>
  <url><loc>http://mills.test/tide/cycle.html</loc></url>
  <url><loc>http://mills.test/machinery/</loc></url>
  <url><loc>http://mills.test/machinery/millstones.html</loc></url>
  <url><loc>http://mills.test/machinery/dressing.html</loc></url>
  <url><loc>http://mills.test/machinery/gearing.html</loc></url>
  <url><loc>http://mills.test/machinery/tentering.html</loc></url>
  <url><loc>http://mills.test/machinery/rollers.html</loc></url>
  <url><loc>http://mills.test/archive/quern.html</loc></url>
</urlset>
