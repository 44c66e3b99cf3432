// The functions of cl_amd_media_ops2, for scalars.
#define AMD_OVERLOAD __attribute__((overloadable))
uint amd_byte_distance(uint a, uint b, uint sum, bool skips_zeros) {
    for (int i = 0; i < 4; i++, a >>= 8, b >>= 8)
        if (!skips_zeros || (b & 255u)) sum += abs_diff(a & 255u, b & 255u);
    return sum;
}
ulong amd_sliding_distance(ulong a, uint b, ulong sums, bool skips_zeros) {
    ulong results = 0;
    for (int i = 0; i < 4; i++)
        results |= (ulong)(ushort)amd_byte_distance(a >> 8 * i, b, sums >> 16 * i, skips_zeros) << 16 * i;
    return results;
}
uint amd_msad(uint a, uint b, uint sum) { return amd_byte_distance(a, b, sum, true); }
ulong amd_qsad(ulong a, uint b, ulong sums) { return amd_sliding_distance(a, b, sums, false); }
ulong amd_mqsad(ulong a, uint b, ulong sums) { return amd_sliding_distance(a, b, sums, true); }
uint amd_sadw(uint a, uint b, uint sum) {
    return sum + abs_diff(a & 65535u, b & 65535u) + abs_diff(a >> 16, b >> 16);
}
uint amd_sadd(uint a, uint b, uint sum) { return sum + abs_diff(a, b); }
uint amd_bfm(uint width, uint offset) { return ((1u << (width & 31)) - 1) << (offset & 31); }
#define AMD_FIELD(type)                                                                                      \
    AMD_OVERLOAD type amd_bfe(type a, uint offset, uint width) {                                             \
        offset &= 31, width &= 31;                                                                           \
        if (width == 0) return 0;                                                                            \
        return offset + width < 32 ? (type)((uint)a << (32 - offset - width)) >> (32 - width) : a >> offset; \
    }
#define AMD_OF_THREE(type)                                                                                   \
    AMD_OVERLOAD type amd_min3(type a, type b, type c) { return min(min(a, b), c); }                         \
    AMD_OVERLOAD type amd_max3(type a, type b, type c) { return max(max(a, b), c); }                         \
    AMD_OVERLOAD type amd_median3(type a, type b, type c) { return max(min(a, b), min(max(a, b), c)); }
AMD_FIELD(int) AMD_FIELD(uint) AMD_OF_THREE(int) AMD_OF_THREE(uint) AMD_OF_THREE(float)
#undef AMD_FIELD
#undef AMD_OF_THREE
#undef AMD_OVERLOAD
