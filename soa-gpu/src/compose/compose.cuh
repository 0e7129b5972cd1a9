// Live lengths, associations and chains.

namespace soa {

// Rows that are no declared struct are one column, as in `View<u32>`.
template <class T> struct Shape : Shape<Leaf<T>> {};

// Rows whose number lies on the device, in `length_bytes` bytes. With no `length`, they fill their room.
template <class Rows>
struct BasicLive {
  const void* length;
  u64 length_bytes;
  Rows room;

  SOA_INLINE u64 capacity() const { return room.size(); }
  SOA_INLINE Rows view() const {
    Rows rows = room;
    if (length) rows.rows = length_bytes == 4 ? *static_cast<const u32*>(length) : *static_cast<const u64*>(length);
    if (rows.size() > 0) check_index(rows.size() - 1, capacity());
    return rows;
  }
};

template <class T> struct Live : BasicLive<View<T>> {};
template <class T> struct LiveMut : BasicLive<ViewMut<T>> {};

// Each key has a run of rows. The offsets can hold any numbers, so each use checks them.
template <class T, class Rows>
struct BasicAssociation {
  Column<const u32> bounds;
  Rows all;

  SOA_INLINE u64 key_count() const { return bounds.size() - (bounds.size() > 0); }
  SOA_INLINE Column<const u32> offsets() const { return bounds; }
  SOA_INLINE Rows content() const { return between(0, bounds.size() > 0 ? bounds.data()[key_count()] : 0); }
  SOA_INLINE Rows operator[](u64 key) const {
    check_index(key, key_count());
    return between(bounds.data()[key], bounds.data()[key + 1]);
  }
  SOA_INLINE Rows between(u64 start, u64 end) const {
    if (end > 0) check_index(end - 1, all.size());
    if (start != end) check_index(start, end);
    Rows rows = all;
    Shape<T>::advance(rows.table, start);
    rows.rows = end - start;
    return rows;
  }
};

template <class T> struct Association : BasicAssociation<T, View<T>> {};
template <class T> struct AssociationMut : BasicAssociation<T, ViewMut<T>> {};

struct ChainPlace {
  u64 view, row;
};

// The index of each view's first row and then the length, and after those the address of each column
// of each view.
struct ChainTable {
  const u64* words;
  u64 views;

  SOA_INLINE u64 size() const { return words[views]; }
  SOA_INLINE void* const* addresses(u64 view, u64 columns) const {
    return reinterpret_cast<void* const*>(words + views + 1 + view * columns);
  }
  // `i` is in bounds. An empty view starts where the next does, so this takes the last that starts by `i`.
  SOA_INLINE ChainPlace find(u64 i) const {
    u64 low = 0;
    for (u64 high = views; high - low > 1;) {
      const u64 middle = (low + high) / 2;
      if (words[middle] <= i) low = middle;
      else high = middle;
    }
    return {low, i - words[low]};
  }
};

// Several views under one index.
template <class T, class Access>
struct BasicChain {
  ChainTable table;

  SOA_INLINE u64 size() const { return table.size(); }
  SOA_INLINE ChainPlace locate(u64 i) const { return check_index(i, size()), table.find(i); }
  SOA_INLINE Borrow<T, Access> operator[](u64 i) const {
    const ChainPlace place = locate(i);
    return Shape<T>::template borrow<Access>(table.addresses(place.view, Shape<T>::count), place.row);
  }
};

template <class T> struct Chain : BasicChain<T, RowRef> {};
template <class T> struct ChainMut : BasicChain<T, RowMut> {};

}  // namespace soa
