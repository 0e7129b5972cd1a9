// What a program gives to nvcc or hipcc: the generated header, kernels, and host code that launches them.

#include "hits.cuh"

#include "calibrate.cu"

// Nothing keeps `row` in range, so the check stays.
extern "C" __global__ void reject(soa::ViewMut<Hit> hits, soa::u64 row) { hits[row].good = false; }

extern "C" void launch_calibrate(const soa::ViewMut<Hit, Event>* hits, float offset) {
  if (hits->rows > 0) calibrate<<<(hits->rows + 255) / 256, 256>>>(*hits, offset);
}
