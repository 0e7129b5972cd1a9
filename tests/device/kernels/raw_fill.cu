// The job of the fill example, with no proxies.

struct Pointers {
  soa::u64 rows;
  double *x, *y, *z;
  unsigned short* colour;
  int* value;
  double** py;
};

SOA_INLINE void fill_row(const Pointers& p) {
  const soa::u64 i = soa::u64(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= p.rows) return;
  p.x[i] = 11.0 * i;
  p.y[i] = 22.0 * i;
  p.z[i] = 33.0 * i;
  p.colour[i] = i;
  p.value[i] = 0x10001 * i;
  p.py[i] = &p.y[i];
}

__global__ void fill_raw(Pointers p) { fill_row(p); }

// Takes the parameter of CMS's own fillSoA.
__global__ void fill_words(soa::Array<soa::u64, 10> w) {
  fill_row({w[1], (double*)w[3], (double*)w[4], (double*)w[5], (unsigned short*)w[6], (int*)w[7], (double**)w[8]});
}
