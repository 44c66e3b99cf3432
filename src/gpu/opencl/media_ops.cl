// The functions of cl_amd_media_ops, for scalars.
#define AMD_BYTE(word, index) ((word) >> 8 * (index) & 255u)
uint amd_pack(float4 a) { return as_uint(convert_uchar4_sat_rte(a)); }
float amd_unpack0(uint a) { return AMD_BYTE(a, 0); }
float amd_unpack1(uint a) { return AMD_BYTE(a, 1); }
float amd_unpack2(uint a) { return AMD_BYTE(a, 2); }
float amd_unpack3(uint a) { return AMD_BYTE(a, 3); }
uint amd_bitalign(uint high, uint low, uint bits) { return upsample(high, low) >> (bits & 31); }
uint amd_bytealign(uint high, uint low, uint bytes) { return amd_bitalign(high, low, 8 * bytes); }
uint amd_lerp(uint a, uint b, uint up) {
    uint means = 0;
    for (int i = 0; i < 4; i++) means |= (AMD_BYTE(a, i) + AMD_BYTE(b, i) + (AMD_BYTE(up, i) & 1)) / 2 << 8 * i;
    return means;
}
uint amd_sad(uint a, uint b, uint sum) {
    for (int i = 0; i < 4; i++) sum += abs_diff(AMD_BYTE(a, i), AMD_BYTE(b, i));
    return sum;
}
uint amd_sadhi(uint a, uint b, uint sum) { return sum + (amd_sad(a, b, 0) << 16); }
uint amd_sad4(uint4 a, uint4 b, uint sum) {
    return amd_sad(a.x, b.x, amd_sad(a.y, b.y, amd_sad(a.z, b.z, amd_sad(a.w, b.w, sum))));
}
#undef AMD_BYTE
