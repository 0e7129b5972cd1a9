// The mean of the heat within three rows, which near the ends are fewer than seven.
__global__ void stencil(soa::ViewMut<Point> points) {
  const auto c = soa::names<Point>();
  soa::tiles<1024, 3>(points).read(c.heat).write(c.mean).for_each([](const soa::TileMut<Point>& tile) {
    for (int k : tile.my_rows()) {
      float sum = 0, count = 0;
      for (int j = k - 3; j <= k + 3; ++j) {
        if (tile.has(j)) sum += tile.neighbour(j).heat, count += 1;
      }
      tile[k].mean = sum / count;
    }
  });
}
