// The program's own kernel. hits.cuh, or the run-time compiler's header, comes before it.

extern "C" __global__ void calibrate(soa::ViewMut<Hit, Event> hits, float offset) {
  const auto i = soa::thread_index();
  if (i < hits.size()) hits[i].energy = hits[i].energy * hits.scalars().gain + offset;
}
