// Export and import. With a file name as its argument, it writes a sample of today's format.
#include <fstream>
#include <iterator>
#include <numeric>
#include <string>

#include <VX/vx_khr_ix.h>
#include <VX/vx_khr_user_data_object.h>

#include "queues.h"

namespace {

using Bytes = std::vector<vx_uint8>;
using Uses = std::vector<vx_enum>;

constexpr vx_enum SUPPLY = VX_IX_USE_APPLICATION_CREATE, VALUES = VX_IX_USE_EXPORT_VALUES,
                  EMPTY = VX_IX_USE_NO_EXPORT_VALUES, HOST = VX_MEMORY_TYPE_HOST;

vx_context new_context() {
    vx_context context = vxCreateContext();
    capture_log(context);
    add_filter(context, "test.add_one", increment);
    return context;
}

vx_status try_export(const Objects &objects, const Uses &uses, Bytes *bytes = nullptr) {
    vx_context context = vxGetContext(objects[0]);
    const vx_uint8 *start;
    vx_size length;
    vx_status status =
        vxExportObjectsToMemory(context, objects.size(), objects.data(), uses.data(), &start, &length);
    CHECK_EQ(start == nullptr && length == 0, status != VX_SUCCESS);
    if (bytes) bytes->assign(start, start + length);
    if (start) CHECK_OK(vxReleaseExportedMemory(context, &start));
    return status;
}

Bytes exported(const Objects &objects, const Uses &uses) {
    Bytes bytes;
    CHECK_OK(try_export(objects, uses, &bytes));
    return bytes;
}

vx_import import_into(vx_context context, Objects &objects, const Uses &uses, const Bytes &bytes) {
    objects.resize(uses.size());
    static const vx_uint8 nothing = 0;
    return vxImportObjectsFromMemory(context, uses.size(), objects.data(), uses.data(),
                                     bytes.empty() ? &nothing : bytes.data(), bytes.size());
}

template <typename Handle> vx_reference named(Handle object, const char *name) {
    CHECK_OK(vxSetReferenceName(vx_reference(object), name));
    return vx_reference(object);
}

// The sample: a graph, its input and its output, one object of every other kind, and a graph with queues.
enum {
    GRAPH,
    INPUT,
    OUTPUT,
    SCALAR,
    ARRAY,
    MATRIX,
    PATTERN,
    CONVOLUTION,
    DISTRIBUTION,
    LUT,
    REMAP,
    THRESHOLD,
    TENSOR,
    BLOCK,
    USER_DATA,
    PYRAMID,
    PLANES,
    BITS,
    QUEUED,
    LISTED
};

Uses sample_uses() {
    Uses uses(LISTED, VALUES);
    uses[INPUT] = SUPPLY, uses[OUTPUT] = EMPTY;
    return uses;
}

const Bytes RAMP = [] {
    Bytes ramp(256);
    std::iota(ramp.begin(), ramp.end(), 1);
    return ramp;
}();

// Copies the contents of the sample's data objects in from RAMP, or out and holds them against it.
void exchange_contents(const Objects &objects, vx_enum usage) {
    Bytes bytes;
    auto each = [&](size_t size, auto copy) {
        bytes = usage == VX_WRITE_ONLY ? RAMP : Bytes(RAMP.size());
        CHECK_OK(copy(bytes.data()));
        CHECK_SAME_BYTES(bytes.data(), RAMP.data(), size);
    };
    const vx_rectangle_t small = {0, 0, 2, 2}, row = {0, 0, 16, 1};
    const vx_size start[] = {0, 0}, end[] = {3, 2}, strides[] = {2, 6};
    vx_imagepatch_addressing_t pairs = {}, bits = {};
    pairs.stride_x = pairs.stride_y = bits.stride_y = 2, bits.stride_x_bits = 1;
    each(4, [&](void *at) { return vxCopyScalar(vx_scalar(objects[SCALAR]), at, usage, HOST); });
    each(6, [&](void *at) { return vxCopyArrayRange(vx_array(objects[ARRAY]), 0, 2, 3, at, usage, HOST); });
    each(24, [&](void *at) { return vxCopyMatrix(vx_matrix(objects[MATRIX]), at, usage, HOST); });
    each(18, [&](void *at) {
        return vxCopyConvolutionCoefficients(vx_convolution(objects[CONVOLUTION]), at, usage, HOST);
    });
    each(16, [&](void *at) {
        return vxCopyDistribution(vx_distribution(objects[DISTRIBUTION]), at, usage, HOST);
    });
    each(256, [&](void *at) { return vxCopyLUT(vx_lut(objects[LUT]), at, usage, HOST); });
    each(32, [&](void *at) {
        return vxCopyRemapPatch(vx_remap(objects[REMAP]), &small, 16, at, VX_TYPE_COORDINATES2DF, usage,
                                HOST);
    });
    each(1, [&](void *at) {
        return vxCopyThresholdValue(vx_threshold(objects[THRESHOLD]), (vx_pixel_value_t *)at, usage, HOST);
    });
    each(12, [&](void *at) {
        return vxCopyTensorPatch(vx_tensor(objects[TENSOR]), 2, start, end, strides, at, usage, HOST);
    });
    each(5, [&](void *at) {
        return vxCopyUserDataObject(vx_user_data_object(objects[USER_DATA]), 0, 0, at, usage, HOST);
    });
    each(2, [&](void *at) {
        return vxCopyImagePatch(vx_image(objects[PLANES]), &small, 1, &pairs, at, usage, HOST);
    });
    each(2, [&](void *at) {
        return vxCopyImagePatch(vx_image(objects[BITS]), &row, 0, &bits, at, usage, HOST);
    });
}

// output = box(input + 1) + 10 + the input of the run before, which starts as 100; the border of the box is
// 0.
vx_graph sample_graph(vx_context context, vx_image input, vx_image output) {
    vx_graph graph = vxCreateGraph(context);
    vx_image raised = open_image(graph), smooth = open_image(graph);
    vx_image sum = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_U8),
             ten = vxCreateVirtualImage(graph, 8, 8, VX_DF_IMAGE_U8);
    vx_delay delay = vxCreateDelay(context, vx_reference(input), 2);
    filled(vxGetReferenceFromDelay(delay, 0), 100);
    CHECK_OK(vxAgeDelay(delay));
    vx_rectangle_t window = {8, 0, 16, 8};
    vx_pixel_value_t four = {};
    four.U8 = 4;

    vx_node first = filter_node(graph, vxGetKernelByName(context, "test.add_one"), input, raised);
    vx_node box = vxBox3x3Node(graph, raised, smooth);
    vx_border_t border = {VX_BORDER_CONSTANT, {}};
    CHECK_OK(vxSetNodeAttribute(box, VX_NODE_BORDER, &border, sizeof border));
    CHECK_OK(vxSetNodeTarget(box, VX_TARGET_STRING, "cpu"));
    vxAddNode(graph, vxCreateImageFromROI(filled_image(context, 16, 8, 6), &window),
              vxCreateUniformImage(context, 8, 8, VX_DF_IMAGE_U8, &four), VX_CONVERT_POLICY_WRAP, ten);
    vxAddNode(graph, smooth, ten, VX_CONVERT_POLICY_WRAP, sum);
    vxAddNode(graph, sum, vx_image(vxGetReferenceFromDelay(delay, -1)), VX_CONVERT_POLICY_WRAP, output);
    vxCopyNode(graph, vx_reference(input), vxGetReferenceFromDelay(delay, 0));
    CHECK_OK(vxRegisterAutoAging(graph, delay));
    CHECK_OK(vxAddParameterToGraph(graph, vxGetParameterByIndex(first, 0)));
    return graph;
}

// Inverts each image of the object arrays in its first queue, which are 7 and 8.
vx_graph sample_queues(vx_context context) {
    vx_graph graph = vxCreateGraph(context);
    Objects lists[2];
    for (int index = 0; index < 4; index++) {
        vx_object_array array = vxCreateObjectArray(context, images(context, 1)[0], 2);
        lists[index / 2].push_back(filled(vxGetObjectArrayItem(array, 0), 7 + index));
    }
    vx_bool both[] = {vx_true_e, vx_true_e};
    CHECK_OK(vxReplicateNode(graph, vxNotNode(graph, first(lists[0]), first(lists[1])), both, 2));
    CHECK_OK(configure(graph, {lists[0], lists[1]}));
    CHECK_OK(set_number(graph, VX_GRAPH_PIPELINE_DEPTH, 2));
    return graph;
}

Objects sample(vx_context context) {
    Objects objects(LISTED);
    auto put = [&](int index, auto object) { CHECK_CREATED(objects[index] = vx_reference(object)); };
    const vx_size dims[] = {3, 2}, start[] = {1, 1};
    put(INPUT, filled_image(context, 8, 8, 0));
    put(OUTPUT, named(filled_image(context, 8, 8, 33), "output"));
    put(GRAPH, named(sample_graph(context, vx_image(objects[INPUT]), vx_image(objects[OUTPUT])), "graph"));
    put(SCALAR, vxCreateScalar(context, VX_TYPE_INT32, RAMP.data()));
    put(ARRAY, vxCreateArray(context, vxRegisterUserStructWithName(context, 3, "triple"), 5));
    put(MATRIX, vxCreateMatrix(context, VX_TYPE_FLOAT32, 2, 3));
    put(PATTERN, vxCreateMatrixFromPatternAndOrigin(context, VX_PATTERN_CROSS, 3, 3, 0, 2));
    put(CONVOLUTION, vxCreateConvolution(context, 3, 3));
    put(DISTRIBUTION, vxCreateDistribution(context, 4, -3, 40));
    put(LUT, vxCreateLUT(context, VX_TYPE_UINT8, 256));
    put(REMAP, vxCreateRemap(context, 5, 6, 2, 2));
    put(THRESHOLD,
        vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_BINARY, VX_DF_IMAGE_U8, VX_DF_IMAGE_U8));
    put(TENSOR, vxCreateTensor(context, 2, dims, VX_TYPE_INT16, 8));
    put(BLOCK, vxCreateTensorFromView(vx_tensor(objects[TENSOR]), 2, start, dims));
    put(USER_DATA, vxCreateUserDataObject(context, "word", 5, nullptr));
    put(PYRAMID, vxCreatePyramid(context, 2, VX_SCALE_PYRAMID_HALF, 4, 4, VX_DF_IMAGE_U8));
    put(PLANES, vxCreateImage(context, 2, 2, VX_DF_IMAGE_NV12));
    put(BITS, vxCreateImage(context, 19, 2, VX_DF_IMAGE_U1));
    put(QUEUED, sample_queues(context));

    const vx_uint32 scale = 16;
    const vx_size valid_size = 4;
    const vx_rectangle_t valid = {1, 0, 9, 1};
    CHECK_OK(vxAddArrayItems(vx_array(objects[ARRAY]), 2, RAMP.data(), 0));
    CHECK_OK(vxSetConvolutionAttribute(vx_convolution(objects[CONVOLUTION]), VX_CONVOLUTION_SCALE, &scale,
                                       sizeof scale));
    CHECK_OK(vxSetUserDataObjectAttribute(vx_user_data_object(objects[USER_DATA]),
                                          VX_USER_DATA_OBJECT_VALID_SIZE, &valid_size, sizeof valid_size));
    CHECK_OK(vxSetImageValidRectangle(vx_image(objects[BITS]), &valid));
    filled(vx_reference(vxGetPyramidLevel(vx_pyramid(objects[PYRAMID]), 1)), 77);
    exchange_contents(objects, VX_WRITE_ONLY);
    return objects;
}

void check_data(const Objects &objects) {
    exchange_contents(objects, VX_READ_ONLY);
    vx_enum triple;
    vx_rectangle_t valid;
    CHECK_OK(vxGetUserStructEnumByName(vxGetContext(objects[0]), "triple", &triple));
    CHECK_ATTRIBUTE(vxQueryArray, vx_array(objects[ARRAY]), VX_ARRAY_ITEMTYPE, vx_enum, triple);
    CHECK_ATTRIBUTE(vxQueryArray, vx_array(objects[ARRAY]), VX_ARRAY_NUMITEMS, vx_size, 2);
    CHECK_ATTRIBUTE(vxQueryMatrix, vx_matrix(objects[PATTERN]), VX_MATRIX_PATTERN, vx_enum, VX_PATTERN_CROSS);
    CHECK_ATTRIBUTE(vxQueryConvolution, vx_convolution(objects[CONVOLUTION]), VX_CONVOLUTION_SCALE, vx_uint32,
                    16);
    CHECK_ATTRIBUTE(vxQueryDistribution, vx_distribution(objects[DISTRIBUTION]), VX_DISTRIBUTION_OFFSET,
                    vx_int32, -3);
    CHECK_ATTRIBUTE(vxQueryTensor, vx_tensor(objects[BLOCK]), VX_TENSOR_FIXED_POINT_POSITION, vx_int8, 8);
    CHECK_ATTRIBUTE(vxQueryUserDataObject, vx_user_data_object(objects[USER_DATA]),
                    VX_USER_DATA_OBJECT_VALID_SIZE, vx_size, 4);
    CHECK_OK(vxGetValidRegionImage(vx_image(objects[BITS]), &valid));
    CHECK(valid.start_x == 1 && valid.end_x == 9);
    CHECK_EQ(pixel_at(vxGetPyramidLevel(vx_pyramid(objects[PYRAMID]), 1), 1, 1), 77);

    // The block is still a part of the tensor.
    const vx_size origin[] = {0, 0}, inside[] = {1, 1}, past[] = {2, 2}, strides[] = {2, 2};
    vx_int16 element = -5, seen = 0;
    CHECK_OK(vxCopyTensorPatch(vx_tensor(objects[BLOCK]), 2, origin, inside, strides, &element, VX_WRITE_ONLY,
                               HOST));
    CHECK_OK(
        vxCopyTensorPatch(vx_tensor(objects[TENSOR]), 2, inside, past, strides, &seen, VX_READ_ONLY, HOST));
    CHECK_EQ(seen, -5);
}

void check_queues(vx_graph graph) {
    Objects inputs(2), outputs(2);
    CHECK_ATTRIBUTE(vxQueryGraph, graph, VX_GRAPH_PIPELINE_DEPTH, vx_uint32, 2);
    CHECK_OK(vxRegisterGraphEvent(vx_reference(graph), VX_EVENT_GRAPH_COMPLETED, 0, 0));
    CHECK_OK(vxGetGraphParameterRefsList(graph, 0, 2, inputs.data()));
    CHECK_OK(vxGetGraphParameterRefsList(graph, 1, 2, outputs.data()));
    CHECK_EQ(value_of(outputs[1]), 0);
    CHECK_OK(vxGraphParameterEnqueueReadyRef(graph, 0, inputs.data(), 2));
    CHECK_OK(vxGraphParameterEnqueueReadyRef(graph, 1, outputs.data(), 2));
    for (int value : {7, 8}) CHECK_EQ(value_of(dequeue(graph, 1)), 255 - value);
}

void the_sample_comes_back(const Bytes &bytes) {
    vx_context context = new_context();
    vxRegisterUserStruct(context, 3); // The sample's struct gets another number.
    Objects objects = {nullptr, vx_reference(filled_image(context, 8, 8, 8))};
    vx_import import = import_into(context, objects, sample_uses(), bytes);
    CHECK_CREATED(import);
    CHECK_ATTRIBUTE(vxQueryReference, objects[INPUT], VX_REFERENCE_COUNT, vx_uint32, 1);
    CHECK_OK(vxReleaseReference(&objects[OUTPUT]));
    vx_image output = vx_image(vxGetImportReferenceByName(import, "output"));
    CHECK_NOT_CREATED(vxGetImportReferenceByName(import, "input"), VX_ERROR_INVALID_PARAMETERS, "no object");
    CHECK_OK(vxReleaseImport(&import));
    CHECK_EQ(pixel_at(output, 4, 4), 0);

    vx_graph graph = vx_graph(objects[GRAPH]);
    CHECK(vxIsGraphVerified(graph));
    CHECK_OK(vxProcessGraph(graph));
    CHECK(pixel_at(output, 4, 4) == 9 + 10 + 100 && pixel_at(output, 0, 0) == 4 + 10 + 100);
    CHECK_STATUS(vxSetGraphParameterByIndex(graph, 0, images(context, 1, 4, 4)[0]),
                 VX_ERROR_INVALID_DIMENSION);
    CHECK_NOT_CREATED(vxNotNode(graph, output, open_image(graph)), VX_ERROR_NOT_SUPPORTED, "imported");
    CHECK_OK(vxSetGraphParameterByIndex(graph, 0, filled(images(context, 1)[0], 20)));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 4, 4), 21 + 10 + 8);
    check_data(objects);
    check_queues(vx_graph(objects[QUEUED]));
    CHECK_OK(vxReleaseContext(&context));
}

void every_truncation_and_every_changed_byte_is_refused(const Bytes &bytes) {
    vx_context context = new_context();
    Objects objects = {nullptr, images(context, 1)[0]};
    for (size_t at = 0; at < bytes.size(); at++) {
        Bytes cut(bytes.begin(), bytes.begin() + at), changed = bytes;
        changed[at] ^= vx_uint8(1 << at % 8);
        CHECK_NOT_CREATED(import_into(context, objects, sample_uses(), cut), VX_ERROR_INVALID_FORMAT,
                          "truncated");
        clear_log();
        CHECK(vxGetStatus(vx_reference(import_into(context, objects, sample_uses(), changed))) != VX_SUCCESS);
        CHECK_LOGGED(at < 8 ? "not an export" : at < 12 ? "of version" : at < 20 ? "bytes, not" : "checksum");
    }
    CHECK(objects[GRAPH] == nullptr);
    CHECK_OK(vxReleaseContext(&context));
}

void an_import_needs_what_the_export_expects(const Bytes &bytes) {
    vx_context context = vxCreateContext();
    capture_log(context);
    Objects objects = {nullptr, images(context, 1, 4, 4)[0]};
    Uses uses = sample_uses();
    CHECK_NOT_CREATED(import_into(context, objects, uses, bytes), VX_ERROR_INVALID_DIMENSION,
                      "refs[1]: it is image 4x4");
    objects[INPUT] = images(context, 1)[0];
    vx_uint32 before;
    CHECK_OK(vxQueryContext(context, VX_CONTEXT_REFERENCES, &before, sizeof before));
    CHECK_NOT_CREATED(import_into(context, objects, uses, bytes), VX_ERROR_INVALID_PARAMETERS,
                      "test.add_one");
    CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_REFERENCES, vx_uint32, before);
    add_filter(context, "test.add_one", increment);
    uses[OUTPUT] = VALUES;
    CHECK_NOT_CREATED(import_into(context, objects, uses, bytes), VX_ERROR_INVALID_PARAMETERS, "uses[2]");
    CHECK_NOT_CREATED(import_into(context, objects, {VALUES, SUPPLY}, bytes), VX_ERROR_INVALID_PARAMETERS,
                      "numrefs is 2");

    // The values of the headers before 1.3.2.
    uses = sample_uses();
    for (vx_enum &use : uses) use += 0x18000 - SUPPLY;
    CHECK_CREATED(import_into(context, objects, uses, bytes));
    CHECK_OK(vxReleaseContext(&context));
}

void what_cannot_come_back_is_not_exported() {
    vx_context context = new_context();
    Objects objects = sample(context);
    vx_reference graph = objects[GRAPH], input = objects[INPUT], output = objects[OUTPUT];
    constexpr vx_status BAD = VX_ERROR_INVALID_PARAMETERS;
    CHECK_REFUSED(try_export({graph}, {VALUES}), BAD, "graph parameter 0 must be listed");
    CHECK_REFUSED(try_export({input, input}, {VALUES, EMPTY}), BAD, "listed twice");
    CHECK_REFUSED(try_export({input}, {7}), BAD, "uses[0] is 0x7");
    CHECK_REFUSED(try_export({vx_reference(open_image(vx_graph(graph)))}, {EMPTY}), BAD, "it is virtual");
    CHECK_REFUSED(try_export({output, named(input, "output")}, {EMPTY, EMPTY}), BAD, "the name of another");
    CHECK_STATUS(try_export({vx_reference(vxGetKernelByEnum(context, VX_KERNEL_NOT))}, {EMPTY}),
                 VX_ERROR_INVALID_TYPE);

    vx_uint8 pixel;
    void *planes[] = {&pixel};
    vx_imagepatch_addressing_t layout = {};
    layout.dim_x = layout.dim_y = layout.stride_x = layout.stride_y = 1;
    vx_image wrapped = vxCreateImageFromHandle(context, VX_DF_IMAGE_U8, &layout, planes, HOST);
    CHECK_REFUSED(try_export({vx_reference(wrapped)}, {VALUES}), BAD, "created from a handle");

    vx_graph other = vxCreateGraph(context);
    vx_node node =
        vxAddNode(other, vx_image(input), vx_image(input), VX_CONVERT_POLICY_WRAP, vx_image(output));
    vx_reference policy;
    CHECK_OK(vxQueryParameter(vxGetParameterByIndex(node, 2), VX_PARAMETER_REF, &policy, sizeof policy));
    CHECK_REFUSED(try_export({vx_reference(other), policy}, {0, VALUES}), BAD, "decides how a node runs");
    CHECK_OK(vxAssignNodeCallback(node, [](vx_node) { return vx_action(VX_ACTION_CONTINUE); }));
    CHECK_REFUSED(try_export({vx_reference(other)}, {0}), VX_ERROR_NOT_SUPPORTED, "has a callback");
    const vx_uint8 *stray = &pixel;
    CHECK_REFUSED(vxReleaseExportedMemory(context, &stray), BAD, "is not an export");
    CHECK_OK(vxReleaseContext(&context));
}

Bytes fresh_sample() {
    vx_context context = new_context();
    Bytes bytes = exported(sample(context), sample_uses());
    CHECK_OK(vxReleaseContext(&context));
    return bytes;
}

} // namespace

int main(int count, char **arguments) {
    Bytes fresh = fresh_sample();
    if (count > 1)
        return !std::ofstream(arguments[1], std::ios::binary).write((char *)fresh.data(), fresh.size());
    CHECK(fresh == fresh_sample());

    std::string source = __FILE__;
    std::ifstream file(source.substr(0, source.rfind('/')) + "/samples/export-1.bin", std::ios::binary);
    for (const Bytes &bytes : {fresh, Bytes(std::istreambuf_iterator<char>(file), {})})
        the_sample_comes_back(bytes);
    every_truncation_and_every_changed_byte_is_refused(fresh);
    an_import_needs_what_the_export_expects(fresh);
    what_cannot_come_back_is_not_exported();
}
