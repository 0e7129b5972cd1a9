// CMS's fillSoA, and the same job on an array of structs.

__global__ void fill_soa(soa::ViewMut<Row> soa) {
  const soa::u64 i = soa::thread_index();
  if (i >= soa.size()) return;
  soa[i].x = 11.0 * i;
  soa[i].y = 22.0 * i;
  soa[i].z = 33.0 * i;
  soa[i].colour = i;
  soa[i].value = 0x10001 * i;
  soa[i].py = &soa[i].y;
}

// The twin of `Record` in job.rs.
struct Record {
  double x, y, z;
  double* py;
  int value;
  unsigned short colour, padding;
};

__global__ void fill_aos(soa::ViewMut<Whole> aos) {
  const soa::u64 i = soa::thread_index();
  if (i >= aos.size()) return;
  Record& record = aos[i].record.as<Record>();
  record = {11.0 * i, 22.0 * i, 33.0 * i, &record.y, int(0x10001 * i), (unsigned short)i, 0};
}
