// What warps and blocks do together. Each thread of `together` writes a list of answers.

struct Wide {
  soa::u64 a;
  soa::u32 b, c, d;
};

extern __shared__ unsigned at_file_scope[];

template <class T>
__device__ T* in_a_template() {
  extern __shared__ __attribute__((aligned(16))) unsigned char bytes[];
  return reinterpret_cast<T*>(bytes);
}

// ROCm 6 has the forms without a mask, and CUDA those with one.
#ifdef __AMDGCN__
#define IN(mask, name, ...) name(__VA_ARGS__)
#else
#define IN(mask, name, ...) name##_sync(mask, __VA_ARGS__)
#endif

__global__ void together(soa::ViewMut<Cell> cells, unsigned answers) {
  using namespace soa;
  const u32 t = thread_in_block(), n = block_size();
  u64 at = (u64(blockIdx.x) * n + t) * answers;
  const auto put = [&](u32 answer) { cells[at++].value = answer; };
  const auto put_mask = [&](u64 mask) { put(mask), put(mask >> 32); };

  put(warp_size);
  put(__syncthreads_count(t % 3 == 0));
  put(!!__syncthreads_or(t == 40) + 2 * !!__syncthreads_and(t < n) + 4 * !!__syncthreads_and(t != 40));

  at_file_scope[t] = t + blockIdx.x;
  __syncthreads();
  put(in_a_template<u32>()[n - 1 - t]);
  __syncthreads();
  shared_memory<u32>()[t] = 3 * t;
  warp_sync();
  put(at_file_scope[t ^ 1]);

  put_mask(soa::ballot(t % 3 == 0));
  put(warp_any(t == 40) + 2 * warp_all(t != 40));
  put_mask(warp_match(t + 8 * (t % 3), 2));
  const Wide wide = shuffle_xor(Wide{u64(t) << 32, t, 0, 2 * t}, 1);
  put((wide.a >> 32) + wide.b + wide.d);
  put(shuffle(t, 3));
  put(shuffle_up(t, 5));
  put(warp_scan(t, [](u32 a, u32 b) { return a + b; }));
  put(warp_reduce(t, [](u32, u32 b) { return b; }));

  const u64 all = soa::ballot(true), odd = soa::ballot(t % 2);
  put(IN(all, __shfl_down, t, 3, 8));
  put(IN(all, __shfl, double(t), 9, 4));
  put_mask(t % 2 ? IN(odd, __ballot, t % 3 == 0) : 0);
  warp_sync();
  put(__popcll(odd & lanes_below()) + 100 * __ffs(t) + 10000 * __clz(t));
  put(__brev(t) ^ __byte_perm(t, 0x500, 0x7750) ^ __umulhi(t, 1u << 31));

  __shared__ u32 counts[3];
  if (t < 3) counts[t] = 0;
  __syncthreads();
  atomicAdd(&counts[0], t), atomicMax(&counts[1], t), atomicInc(&counts[2], 9);
  __threadfence_block();
  __syncthreads();
  put(counts[0] + counts[1] + counts[2]);

#ifndef __HIPCC_RTC__
  assert(t < n);
#endif
  const float half = t / 2.0f;
  put(__float2int_rn(half) + 1000 * __float2int_ru(half) + 1000000 * __double2int_rd(-half));
  put(__float2uint_rz(__fmaf_rn(half, -2, 4)) + __float2int_rn(__expf(__logf(t + 1))));
  const double3 three = make_double3(half, rsqrt(0.25), normcdf(0.0));
  double copy[3];
  memcpy(copy, &three, sizeof(copy));
  put(__mul24(t + (1 << 24), -3) + __double2int_rn(copy[0] * copy[1] + 2 * copy[2]));
}

#ifdef SOA_EMULATOR
// On a GPU, most of these would hang or be undefined.
__global__ void troubled(soa::ViewMut<Cell> cells, int trouble) {
  const unsigned t = threadIdx.x;
  __shared__ unsigned turn;
  switch (trouble) {
    case 0: t == 5 ? __syncthreads() : __syncwarp(); break;
    case 1: t == 5 ? __any_sync(~0ull, 1) : __all_sync(~0ull, 1); break;
    case 2: __syncwarp(1); break;
    case 3: __shfl_sync(~0ull, t, 0, 3); break;
    case 4: soa::shared_memory<unsigned>()[t] = 0; break;
    case 5: if (t == 5) __trap(); __syncthreads(); break;
    case 6: if (t == 5) printf("thread %u of %.1f\n", t, 64.0); break;
    case 7: assert(t != 5); break;
    case 8:
      // Threads that have ended are not waited for, and those that poll let the others run.
      if (t == 0) turn = 0;
      __syncthreads();
      if (t % 2) return;
      while (atomicAdd(&turn, 0) != (t + 20) % 64 / 2) {}
      atomicAdd(&turn, 1);
      __syncwarp();
      cells[t].value = __syncthreads_count(1) + (t < 8 ? 100 * __popcll(__activemask()) : 0);
      cells[t].value += 1000 * __reduce_max_sync(~0ull, t % 32);
  }
}
#endif
