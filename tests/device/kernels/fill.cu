// CMS's fillSoA, through the header's proxies.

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
