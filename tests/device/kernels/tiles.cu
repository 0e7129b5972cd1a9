// Columns of every size and alignment, staged in each way. Row `bad` fails a range check, and a
// negative `bad` makes another mistake.
__global__ void staged(soa::ViewMut<Loose> rows, soa::i64 bad) {
  const auto c = soa::names<Loose>();
  if (bad == -2 && threadIdx.x == 3) return;
  const auto chosen = soa::tiles<64, 3>(rows).read(c.byte, c.pair[1]).update(c.triple, c.half).write(c.sum);
  chosen.for_each([&](const soa::TileMut<Loose>& tile) {
    for (int k : tile.my_rows()) {
      soa::u32 sum = tile.first() + k + tile[k].byte;
      for (int j = -3; j <= 3; ++j) {
        if (!tile.has(k + j)) continue;
        const auto near = tile.neighbour(k + j);
        sum += (near.byte + near.pair[1] + near.plain) * (j + 4);
      }
      if (tile.first() + k == bad) sum += tile.neighbour(-4).byte;
      tile[k].sum = sum;
      tile[k].triple[k % 3] += 1;
      tile.columns().half[k] += 1;
      tile[k].pair[0] += 1;
    }
  });

  // The block's own stores are complete, so it can stage them again.
  const auto again = soa::tiles<64>(soa::View<Loose>(rows)).read(c.sum);
  again.for_each([&](const soa::Tile<Loose>& tile) {
    for (int k : tile.my_rows()) rows[tile.first() + k].pair[0] += tile[tile.size() - 1 - k].sum;
  });
  if (bad == -3) again.read(c.sum).for_each([](const soa::Tile<Loose>&) {});
}
