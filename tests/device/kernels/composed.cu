// Thread `key` fills its rows with the ids of the hits from `firsts[key]` on, and marks each hit with its view.
// Thread 0 also sets the scalars of `block`, and adds 100 to the ids in `live`.
__global__ void composed(soa::AssociationMut<soa::u32> indices, soa::ChainMut<Hit> hits, soa::ViewMut<Hit, Event> block,
                         soa::View<soa::u32> firsts, soa::LiveMut<Hit> live) {
  const auto key = soa::thread_index();
  const auto run = indices[key];
  for (soa::u64 i = 0; i < run.size(); ++i) {
    const auto hit = hits[firsts[key] + i];
    run[i] = hit.id;
    hit.pos.z = hits.locate(firsts[key] + i).view;
  }
  if (key > 0) return;
  for (soa::u64 i = 0; i < block.size(); ++i) block.scalars().total += block[i].id;
  block.scalars().gain = indices.key_count() + indices.content().size() + indices.offsets()[1] + hits.size();
  const auto marked = live.view();
  for (soa::u64 i = 0; i < marked.size(); ++i) marked[i].id += 100;
}
