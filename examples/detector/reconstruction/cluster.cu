// Finds the clusters of each module, in a block of its own. `side` is the pixels along a module's side.

using soa::u32;

constexpr u32 no_hit = ~0u;

// `hits` and `clusters` are views or pointers with `count` rows, and `clusters` and `found` start as zeros.
template <class Hits, class Clusters>
__device__ void find_clusters(Hits hits, Clusters clusters, u32 count, soa::Mut<Found> found) {
  if (count == 0) return;
  // For each pixel, the first hit that is known to be in its cluster. An empty border saves tests.
  constexpr u32 pitch = side + 2;
  __shared__ u32 labels[pitch * pitch];
  const auto label_of = [&](u32 hit) {
    soa::check_index(max(u32(hits[hit].x), u32(hits[hit].y)), side);
    return labels + (hits[hit].y + 1) * pitch + hits[hit].x + 1;
  };

  for (u32 i = threadIdx.x; i < pitch * pitch; i += blockDim.x) labels[i] = no_hit;
  __syncthreads();
  for (u32 hit = threadIdx.x; hit < count; hit += blockDim.x) atomicMin(label_of(hit), hit);
  __syncthreads();

  // Labels only fall, so they end the same in whatever order the threads run.
  bool changed;
  do {
    changed = false;
    for (u32 hit = threadIdx.x; hit < count; hit += blockDim.x) {
      u32* const own = label_of(hit);
      const volatile u32* const corner = own - pitch - 1;
      const u32 before = corner[pitch + 1];
      u32 least = before;
#pragma unroll
      for (u32 k = 0; k < 9; ++k) least = min(least, u32(corner[k / 3 * pitch + k % 3]));
      if (least < before) {
        atomicMin(own, least);
        changed = true;
      }
    }
  } while (__syncthreads_or(changed));

  u32 firsts = 0;
  for (u32 hit = threadIdx.x; hit < count; hit += blockDim.x) {
    const u32 first = *label_of(hit);
    atomicAdd(&clusters[first].charge, hits[hit].charge);
    atomicAdd(&clusters[first].hits, 1u);
    firsts += first == hit;
  }
  if (firsts > 0) atomicAdd(&found.clusters, firsts);
  if (threadIdx.x == 0) found.hits = count;
}

__global__ void cluster_columns(soa::Association<Pixel> pixels, soa::AssociationMut<Cluster> clusters,
                                soa::ViewMut<Found> found) {
  const u32 module = blockIdx.x;
  find_clusters(pixels[module], clusters[module], pixels[module].size(), found[module]);
}

__global__ void cluster_structs(soa::View<u32> offsets, const void* hits, void* clusters, soa::ViewMut<Found> found) {
  const u32 module = blockIdx.x, start = offsets[module];
  find_clusters(static_cast<const Hit*>(hits) + start, static_cast<Cluster*>(clusters) + start,
                offsets[module + 1] - start, found[module]);
}
