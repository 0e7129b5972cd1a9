// Kernels over structs at the edges of what the header takes.

__global__ void odd_names(soa::ViewMut<class_> rows) {
  auto row = rows[0];
  row.int__ = 1;
  row.int_ = 2;
  row.struct_ = 3;
  row.gru00f6u00dfe = 4;
  row.r__device__ = 5;
  row.soa = 6;
  row.soa_row_ = 7;
  row.size = 8;
  row.Pair = 9;
  row.narrow[1] = Pair{10, 11};
  row.wide = PairF64{12, 13};
  row.huge.as<soa::Array<soa::u64, 2>>()[1] = 14;
  row.extreme = row.extreme == Extreme::default_ ? Extreme::NULL_ : Extreme::INFINITY_;
  rows[1] = rows[0];
}

__global__ void last_of_many(soa::View<Many> many, soa::ViewMut<Nothing, Constants> out) {
  out.scalars().found = many[2].values[19][19] + out.size();
}

__global__ void far_row(soa::ViewMut<Byte> bytes, soa::u64 i, soa::ViewMut<Nothing, Constants> out) {
  bytes[i]._0 = 9;
  out.scalars().found = &bytes[i]._0 - &bytes[0]._0 + bytes[i]._0;
}
