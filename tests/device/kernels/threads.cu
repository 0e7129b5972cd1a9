// Kernels that depend on how threads are laid out and run.

// Reverses each block's cells three times, which is once.
__global__ void reverse_blocks(soa::ViewMut<Cell> cells) {
  __shared__ unsigned tile[1024];
  const auto i = soa::thread_index();
  for (int round = 0; round < 3; ++round) {
    tile[threadIdx.x] = cells[i].value;
    __syncthreads();
    cells[i].value = tile[blockDim.x - 1 - threadIdx.x];
    __syncthreads();
  }
}

__global__ void coordinates(soa::ViewMut<Cell> cells) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned i = block * blockDim.x * blockDim.y * blockDim.z + thread;
  cells[i].value += i + 1;
}

__global__ void count(soa::ViewMut<Cell> cells) { atomicAdd(&cells[0].value, 1); }

// Right only if thread 0 happens to run first.
__global__ void no_barrier(soa::ViewMut<Cell> cells) {
  __shared__ unsigned shared;
  if (threadIdx.x == 0) shared = 7;
  cells[threadIdx.x].value = shared;
}
