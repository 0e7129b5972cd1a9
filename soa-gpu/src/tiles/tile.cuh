// Tiles of a view's rows, with chosen columns in shared memory.

namespace soa {

// The column of `Row` at this position, whose values are `T`s.
template <class Row, class T>
struct ColumnName {
  u64 position;
};

template <class Row>
struct Named {
  template <class T>
  SOA_INLINE static ColumnName<Row, T> leaf(T* position, u64) { return {u64(position)}; }
};

// A struct like `Row` whose leaves name its columns. The optimiser folds it away.
template <class Row>
SOA_INLINE Borrow<Row, Named<Row>> names() {
  void* table[Shape<Row>::count];
#pragma unroll
  for (u64 k = 0; k < Shape<Row>::count; ++k) table[k] = (void*)k;
  return Shape<Row>::template borrow<Named<Row>>(table, 0);
}

// The numbers below `count` that fall to this thread when the block shares them out.
struct Share {
  u32 at, count;

  SOA_INLINE Share begin() const { return *this; }
  SOA_INLINE Share end() const { return *this; }
  SOA_INLINE bool operator!=(const Share&) const { return at < count; }
  SOA_INLINE void operator++() { at += block_size(); }
  SOA_INLINE i32 operator*() const { return at; }
};

SOA_INLINE Share share_of(u32 count) { return {thread_in_block(), count}; }

// A view of one tile's rows, counted from 0. The columns that are not staged stay where they are.
template <class Row, class Rows>
struct BasicTile : Rows {
  u64 first_row;
  // The tile and its halo, which starts `before` rows earlier.
  View<Row> window;
  u64 before;

  // The number of row 0 in the whole view.
  SOA_INLINE u64 first() const { return first_row; }
  SOA_INLINE Share my_rows() const { return share_of(this->rows); }
  // Whether row `k`, which may lie on either side of the tile, is within the halo and the view.
  SOA_INLINE bool has(i64 k) const { return k + before < window.rows; }
  SOA_INLINE Ref<Row> neighbour(i64 k) const {
    if (SOA_RANGE_CHECKS && !has(k)) check_index(k, this->rows);
    return Shape<Row>::template borrow<RowRef>(window.table, k + before);
  }
};

template <class Row> using Tile = BasicTile<Row, View<Row>>;
template <class Row> using TileMut = BasicTile<Row, ViewMut<Row>>;

// A view, and the columns that have been chosen so far.
template <class Row, bool Mutable, u32 Rows, u32 Halo, class... Chosen>
struct Tiles {
  static constexpr u64 count = sizeof...(Chosen);
  View<Row> view;
  u64 positions[count + 1];

  // Loaded, with the halo. Changes to them are lost.
  template <class... T>
  SOA_INLINE auto read(ColumnName<Row, T>... names) const { return with<true, false>(names...); }
  // Stored and not loaded, so the kernel must set every row.
  template <class... T>
  SOA_INLINE auto write(ColumnName<Row, T>... names) const { return with<false, true>(names...); }
  // Loaded and stored.
  template <class... T>
  SOA_INLINE auto update(ColumnName<Row, T>... names) const { return with<true, true>(names...); }

  // Calls `body` in every thread of the block for each of the block's tiles. The whole block calls it.
  template <class Body>
  SOA_INLINE void for_each(Body body) const {
    Stager<Rows, Halo, Chosen...> stager;
    stager.rows = view.rows;
#pragma unroll
    for (u64 k = 0; k < count; ++k) {
      stager.columns[k] = view.table[positions[k]];
#pragma unroll
      for (u64 j = 0; j < k; ++j) {
        if (SOA_RANGE_CHECKS && positions[j] == positions[k]) return report(Failure::staged_twice, positions[k], 0);
      }
    }
    stager.run([&](u64 first, u32 rows, void* const* staged) {
      if constexpr (Mutable) body(tile<TileMut<Row>>(first, rows, staged));
      else body(tile<Tile<Row>>(first, rows, staged));
    });
  }

  template <bool Loads, bool Stores, class... T>
  SOA_INLINE auto with(ColumnName<Row, T>... names) const {
    static_assert(Mutable || !Stores, "the columns of a soa::View can only be read");
    static_assert(((alignof(T) <= 128) && ...), "a staged column's type is aligned to at most 128 bytes");
    Tiles<Row, Mutable, Rows, Halo, Chosen..., Stream<sizeof(T), Loads, Stores>...> more{view};
    u64 k = 0;
#pragma unroll
    for (; k != count; ++k) more.positions[k] = positions[k];
    ((more.positions[k++] = names.position), ...);
    return more;
  }

  template <class Made>
  SOA_INLINE Made tile(u64 first, u32 rows, void* const* staged) const {
    const u64 before = first < Halo ? first : Halo, left = view.rows - first;
    Made made;
    made.rows = rows, made.first_row = first, made.before = before;
    made.window = view;
    made.window.rows = before + (left < rows + Halo ? left : rows + Halo);
#pragma unroll
    for (u64 k = 0; k < Shape<Row>::count; ++k) made.table[k] = view.table[k];
    Shape<Row>::advance(made.table, first);
    Shape<Row>::advance(made.window.table, first - before);
    u64 k = 0;
    ((made.table[positions[k]] = staged[k],
      Chosen::stores ? nullptr : made.window.table[positions[k]] = (u8*)staged[k] - before * Chosen::size, ++k),
     ...);
    return made;
  }
};

template <u32 Rows, u32 Halo, bool Mutable, class Row, class Whole>
SOA_INLINE Tiles<Row, Mutable, Rows, Halo> tiles_of(const Whole& whole) {
  Tiles<Row, Mutable, Rows, Halo> tiles{};
  tiles.view.rows = whole.rows;
#pragma unroll
  for (u64 k = 0; k < Shape<Row>::count; ++k) tiles.view.table[k] = whole.table[k];
  return tiles;
}

// The tiles of `Rows` rows that a view divides into. Each can look `Halo` rows past its ends.
template <u32 Rows, u32 Halo = 0, class Row, class Scalars>
SOA_INLINE auto tiles(const View<Row, Scalars>& view) { return tiles_of<Rows, Halo, false, Row>(view); }
template <u32 Rows, u32 Halo = 0, class Row, class Scalars>
SOA_INLINE auto tiles(const ViewMut<Row, Scalars>& view) { return tiles_of<Rows, Halo, true, Row>(view); }

}  // namespace soa
