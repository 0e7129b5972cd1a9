// Kernels that use every kind of member.

__global__ void step(soa::ViewMut<Hit, Event> hits) {
  const auto i = soa::thread_index();
  if (i >= hits.size()) return;
  soa::Mut<Hit> hit = hits[i];
  hit.pos.z = hit.pos.x * hits.scalars().gain;
  hit.cov[0][i % 3] = hit.cov[1][2];
  hit.samples[0] = hit.samples[3];
  hit.good = !hit.good;
  if (hit.charge == Charge::Neutral) hit.charge = Charge::Negative;
  hit.parent = hits.columns().id.data() + i;
  if (i == 0) hits.scalars().total = hits.size();
}

// Whole rows and whole members, between collections whose strides differ.
__global__ void copy_rows(soa::View<Hit> from, soa::ViewMut<Hit> to) {
  const auto i = soa::thread_index();
  if (i >= from.size()) return;
  to[i] = from[i];
  const Hit hit = from[i];
  to[i + from.size()] = hit;
  to[i + 2 * from.size()] = to[i];
  to[i + 2 * from.size()].cov[0] = from[i].cov[1];
  to[i + 2 * from.size()].pos = Vec3{1, 2, 3};
}

__device__ soa::u64 id_of(soa::View<Hit, Event> hits, soa::u64 i) { return hits.columns().id[i]; }

__global__ void sum_ids(soa::ViewMut<Hit, Event> hits) {
  for (auto i = soa::thread_index(); i < hits.size(); i += soa::thread_count()) {
    atomicAdd(&hits.scalars().total, id_of(hits, i));
  }
}

__global__ void out_of_range(soa::ViewMut<Hit> hits, int which, long long index) {
  if (threadIdx.x == 3) {
    if (which == 0) hits[index].id = 777;
    if (which == 1) hits.columns().id[index] = 777;
    if (which == 2) hits[0].cov[index][0] = 777;
    if (which == 3) hits[0].samples[index] = 777;
  }
  __syncthreads();
}

__global__ void spoil(soa::ViewMut<Hit> hits) { *(unsigned char*)&hits[1].good = 2; }

struct Shift {
  float x, y;
};

// Macros of the user's must not break what follows the source.
#define N 3
#define T float
#define size_of_block 1

__global__ void update(soa::ViewMut<Hit> hits, bool good, Charge charge, soa::Array<short, 4> samples,
                       Shift shift, const unsigned* __restrict__ ids, size_t row) {
  hits[row].good = good;
  hits[row].charge = charge;
  hits[row].samples = samples;
  hits[row].pos.x += shift.x;
  hits[row].pos.y += shift.y;
  hits[row].id = ids[0];
}

namespace hits {
template <class Factor, int Times>
__global__ void scale(soa::ViewMut<Hit> hits, Factor factor) {
  hits[threadIdx.x].cov[0][0] = factor * Times;
}
}  // namespace hits

__global__ void store(soa::ViewMut<Hit> hits, soa::u8 row, Hit hit) { hits[row] = hit; }

__global__ void poke(soa::ViewMut<Hit> hits, int c, int r) { hits[threadIdx.x].cov[c][r] = 1; }

__global__ void spoil_byte(unsigned char* byte) { *byte = 2; }
