
// Follows a program, and leaves the size of each parameter of its kernel in the library.
struct soa_fake_sizes {
  char soa_tag[16];
  unsigned soa_count, soa_sizes[64];
};

template <class... soa_Parameter>
constexpr soa_fake_sizes soa_fake_measure(void (*)(soa_Parameter...)) {
  return {"parameter sizes", sizeof...(soa_Parameter), {sizeof(soa_Parameter)...}};
}

extern "C" __attribute__((__visibility__("default"))) const soa_fake_sizes soa_fake_parameters =
    soa_fake_measure(SOA_KERNEL);
