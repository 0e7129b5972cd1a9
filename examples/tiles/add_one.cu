// Each tile is 4,096 bytes: into shared memory, plus one, and back.
__global__ void add_one(soa::ViewMut<Cell> cells) {
  soa::tiles<1024>(cells).update(soa::names<Cell>().value).for_each([](const soa::TileMut<Cell>& tile) {
    for (int k : tile.my_rows()) tile[k].value += 1;
  });
}
