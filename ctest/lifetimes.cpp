// Objects live as long as somebody needs them and no longer, in any number and from any thread.
#include "check.h"

#include <malloc.h>

#include <atomic>
#include <thread>
#include <vector>

namespace {

const vx_rectangle_t CORNER = {0, 0, 2, 2};

template <typename Handle> vx_reference reference(Handle handle) {
    CHECK_CREATED(handle);
    return reinterpret_cast<vx_reference>(handle);
}

void check_references(vx_context context, vx_uint32 expected) {
    CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_REFERENCES, vx_uint32, expected);
}

vx_map_id map(vx_image image, void **base) {
    vx_map_id id;
    vx_imagepatch_addressing_t addr;
    CHECK_OK(vxMapImagePatch(image, &CORNER, 0, &id, &addr, base, VX_READ_AND_WRITE, VX_MEMORY_TYPE_HOST, 0));
    return id;
}

// Owners come before what they own, and one map stays open.
std::vector<vx_reference> family(vx_context context) {
    vx_pyramid pyramid = vxCreatePyramid(context, 3, VX_SCALE_PYRAMID_HALF, 32, 32, VX_DF_IMAGE_YUV4);
    vx_object_array array = vxCreateObjectArray(context, reference(pyramid), 2);
    vx_delay delay = vxCreateDelay(context, reference(array), 2);
    vx_image level = vxGetPyramidLevel(pyramid, 1), region = vxCreateImageFromROI(level, &CORNER);
    vx_image channel = vxCreateImageFromChannel(region, VX_CHANNEL_U);
    void *base;
    map(channel, &base);
    CHECK_OK(vxSetReferenceName(reference(channel), "channel"));
    CHECK(vxGetStatus(vxGetObjectArrayItem(array, 2)) != VX_SUCCESS);
    return {reference(delay), reference(array),  reference(pyramid),
            reference(level), reference(region), reference(channel)};
}

template <typename Round> void check_memory_is_flat(Round round) {
    round();
    size_t before = mallinfo2().uordblks;
    for (int i = 0; i < 10000; i++) round();
    // The smallest leak is 32 bytes a round; what the allocator keeps in its caches is far less.
    CHECK(mallinfo2().uordblks < before + 100000);
}

void nothing_outlives_its_owner() {
    vx_context context = vxCreateContext();
    check_memory_is_flat([&] {
        for (vx_reference object : family(context)) CHECK_OK(vxReleaseReference(&object));
        check_references(context, 0);
    });
    CHECK_OK(vxReleaseContext(&context));

    check_memory_is_flat([] {
        vx_context context = vxCreateContext();
        std::vector<vx_reference> forgotten = family(context);
        forgotten.push_back(reference(context));
        CHECK_OK(vxReleaseContext(&context));
        for (vx_reference object : forgotten) CHECK_STATUS(vxGetStatus(object), VX_ERROR_INVALID_REFERENCE);
    });
}

void a_graph_takes_its_virtual_objects_and_delays_with_it() {
    vx_context context = vxCreateContext();
    check_memory_is_flat([&] {
        vx_graph graph = vxCreateGraph(context);
        vx_image input = vxCreateImage(context, 8, 8, VX_DF_IMAGE_U8);
        vx_delay delay = vxCreateDelay(context, reference(input), 2);
        vx_pyramid pyramid = vxCreateVirtualPyramid(graph, 2, VX_SCALE_PYRAMID_HALF, 16, 16, VX_DF_IMAGE_U8);
        vx_image level = vxGetPyramidLevel(pyramid, 1),
                 slot = reinterpret_cast<vx_image>(vxGetReferenceFromDelay(delay, 0));
        vx_node first = vxNotNode(graph, input, level), second = vxNotNode(graph, level, slot);
        CHECK_OK(vxRegisterAutoAging(graph, delay));
        for (vx_reference object : {reference(input), reference(delay), reference(pyramid), reference(level),
                                    reference(first), reference(second)})
            CHECK_OK(vxReleaseReference(&object));
        CHECK_OK(vxProcessGraph(graph));
        CHECK_OK(vxReleaseGraph(&graph));
        check_references(context, 0);
    });
    CHECK_OK(vxReleaseContext(&context));
}

void a_graph_releases_the_nodes_that_the_application_has_not() {
    vx_context context = vxCreateContext();
    vx_graph graph = vxCreateGraph(context);
    vx_image input = vxCreateImage(context, 4, 4, VX_DF_IMAGE_U8);
    vx_node nodes[2];
    for (vx_node &node : nodes) {
        vx_image output = vxCreateImage(context, 4, 4, VX_DF_IMAGE_U8);
        node = vxNotNode(graph, input, output);
        CHECK_OK(vxReleaseImage(&output));
    }
    CHECK_OK(vxReleaseNode(&nodes[0]));
    CHECK_OK(vxReleaseGraph(&graph));
    check_references(context, 1);
    CHECK_OK(vxReleaseContext(&context));
}

void a_view_keeps_its_pixels_and_a_retained_context_its_objects() {
    vx_context context = vxCreateContext(), second = context;
    vx_pixel_value_t value{};
    value.U8 = 42;
    vx_image image = vxCreateImage(context, 8, 8, VX_DF_IMAGE_U8),
             region = vxCreateImageFromROI(image, &CORNER);
    CHECK_OK(vxSetImagePixelValues(image, &value));
    CHECK_OK(vxReleaseImage(&image));
    CHECK_OK(vxRetainReference(reference(context)));
    CHECK_OK(vxReleaseContext(&context));
    void *base;
    map(region, &base);
    CHECK_EQ(*static_cast<vx_uint8 *>(base), 42);
    check_references(second, 2);
    CHECK_OK(vxReleaseContext(&second));
}

void there_are_no_small_caps() {
    const vx_uint32 many = 100000;
    vx_context context = vxCreateContext();
    vx_image image = vxCreateImage(context, 2, 2, VX_DF_IMAGE_U8), view = image;
    std::vector<vx_map_id> maps;
    for (vx_uint32 i = 0; i < many; i++) {
        void *base;
        maps.push_back(map(image, &base));
        view = vxCreateImageFromROI(view, &CORNER);
    }
    check_references(context, many + 1);
    for (vx_map_id id : maps) CHECK_OK(vxUnmapImagePatch(image, id));
    CHECK_OK(vxReleaseContext(&context));
}

template <typename Work> void on_eight_threads(Work work) {
    std::vector<std::thread> threads;
    for (int i = 0; i < 8; i++) {
        threads.emplace_back([=] {
            for (int round = 0; round < 300; round++) work(i);
        });
    }
    for (std::thread &thread : threads) thread.join();
}

void each_thread_wraps_its_memory_in_a_context_of_its_own() {
    on_eight_threads([](int thread) {
        vx_uint8 memory[32] = {};
        void *base = memory + thread;
        vx_imagepatch_addressing_t addr = VX_IMAGEPATCH_ADDR_INIT;
        addr.dim_x = addr.dim_y = addr.stride_x = 2;
        addr.stride_y = 5 + thread;
        vx_context context = vxCreateContext();
        vx_image image = vxCreateImageFromHandle(context, VX_DF_IMAGE_U16, &addr, &base, VX_MEMORY_TYPE_HOST);
        vx_pixel_value_t value{};
        value.U16 = 0x0101 * (thread + 1);
        CHECK_OK(vxSetImagePixelValues(image, &value));
        CHECK_EQ(memory[thread + addr.stride_y + 3], thread + 1);
        check_references(context, 1);
        CHECK_OK(vxReleaseContext(&context));
    });
}

std::atomic<int> inside_log, entries;

void VX_CALLBACK log_alone(vx_context context, vx_reference, vx_status, const vx_char *) {
    CHECK_EQ(++inside_log, 1);
    CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_VERSION, vx_uint16, VX_VERSION_1_3);
    std::this_thread::yield();
    ++entries;
    --inside_log;
}

void threads_share_a_context_and_take_turns_in_its_log() {
    vx_context context = vxCreateContext();
    vx_image shared = vxCreateImage(context, 2, 2, VX_DF_IMAGE_U8);
    vxRegisterLogCallback(context, log_alone, vx_false_e);
    on_eight_threads([=](int) {
        void *base;
        vx_map_id id = map(shared, &base);
        for (vx_reference object : family(context)) CHECK_OK(vxReleaseReference(&object));
        CHECK_OK(vxUnmapImagePatch(shared, id));
    });
    CHECK_EQ(entries.load(), 8 * 300);
    check_references(context, 1);
    CHECK_OK(vxReleaseContext(&context));
}

} // namespace

int main() {
    nothing_outlives_its_owner();
    a_graph_takes_its_virtual_objects_and_delays_with_it();
    a_graph_releases_the_nodes_that_the_application_has_not();
    a_view_keeps_its_pixels_and_a_retained_context_its_objects();
    there_are_no_small_caps();
    each_thread_wraps_its_memory_in_a_context_of_its_own();
    threads_share_a_context_and_take_turns_in_its_log();
}
