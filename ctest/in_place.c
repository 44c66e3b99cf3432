/* Bidirectional parameters, swap and move. */
#include <VX/vx_khr_bidirectional_parameters.h>
#include <VX/vx_khr_swap_move.h>
#include <VX/vxu.h>

#include "pixels.h"

enum { WIDTH = 200, HEIGHT = 40 };

static vx_context context;

static vx_image image_of(vx_uint8 value) { return filled_image(context, WIDTH, HEIGHT, value); }

static vx_uint8 corner(vx_image image) { return pixel_at(image, WIDTH - 1, HEIGHT - 1); }

static vx_status swap(void *first, void *second) { return vxuSwap(context, first, second); }

static void the_writer_comes_first_then_the_modifier_then_the_readers(void) {
    for (int is_virtual = 0; is_virtual < 2; is_virtual++) {
        for (int first = 0; first < 3; first++) {
            vx_graph graph = vxCreateGraph(context);
            vx_image shared = is_virtual ? vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT) : image_of(1);
            vx_image output = image_of(0);
            for (int node = first; node < first + 3; node++) {
                CHECK_CREATED(node % 3 == 0 ? vxBox3x3Node(graph, shared, output)
                              : node % 3 == 1
                                  ? vxAccumulateWeightedImageNodeX(graph, image_of(100), 0.5f, shared)
                                  : vxNotNode(graph, image_of(255 - 20), shared));
            }
            for (int run = 0; run < 2; run++) {
                CHECK_OK(vxProcessGraph(graph));
                CHECK_EQ(pixel_at(output, 9, 9), 60);
                CHECK(is_virtual || corner(shared) == 60);
            }
            vxAccumulateWeightedImageNodeX(graph, image_of(0), 0.5f, shared);
            CHECK_REFUSED(vxVerifyGraph(graph), VX_ERROR_MULTIPLE_WRITERS, "parameter 2 (accum)");
        }
    }
}

static void a_node_changes_a_part_of_what_another_wrote(void) {
    vx_graph graph = vxCreateGraph(context);
    vx_image whole = image_of(0), output = image_of(0);
    vx_rectangle_t left = {0, 0, 16, HEIGHT};
    vxNotNode(graph, whole, output);
    vxAccumulateWeightedImageNodeX(graph, filled_image(context, 16, HEIGHT, 100), 0.5f,
                                   vxCreateImageFromROI(whole, &left));
    vxNotNode(graph, image_of(255 - 20), whole);
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 15, 3), 255 - 60);
    CHECK_EQ(pixel_at(output, 16, 3), 255 - 20);
}

static void squares_add_up_from_run_to_run(void) {
    vx_graph graph = vxCreateGraph(context);
    vx_image sum = vxCreateImage(context, WIDTH, HEIGHT, VX_DF_IMAGE_S16), output = image_of(0);
    vxAccumulateSquareImageNodeX(graph, image_of(10), 2, sum);
    for (int run = 0; run < 3; run++) CHECK_OK(vxProcessGraph(graph));
    CHECK_OK(vxuConvertDepth(context, sum, output, VX_CONVERT_POLICY_SATURATE, 0));
    CHECK_EQ(corner(output), 75);
}

static void *address_of(vx_image image) {
    vx_rectangle_t place = {0, 0, 1, 1};
    vx_imagepatch_addressing_t layout;
    vx_map_id map;
    void *address;
    CHECK_OK(
        vxMapImagePatch(image, &place, 0, &map, &layout, &address, VX_READ_ONLY, VX_MEMORY_TYPE_HOST, 0));
    CHECK_OK(vxUnmapImagePatch(image, map));
    return address;
}

static void a_swap_copies_nothing_and_parts_follow_it(void) {
    vx_image first = image_of(1), second = image_of(2);
    vx_rectangle_t rect = {8, 8, 16, 16};
    vx_image part = vxCreateImageFromROI(first, &rect);
    void *address = address_of(second);
    CHECK_OK(swap(first, second));
    CHECK(corner(first) == 2 && pixel_at(part, 0, 0) == 2 && corner(second) == 1);
    CHECK(address_of(first) == address);

    CHECK_REFUSED(swap(part, filled_image(context, 8, 8, 0)), VX_ERROR_NOT_SUPPORTED,
                  "a part of another image");
    CHECK_REFUSED(swap(first, filled_image(context, 8, 8, 0)), VX_ERROR_INVALID_DIMENSION, "parameter 1");
    CHECK_STATUS(swap(first, first), VX_ERROR_MULTIPLE_WRITERS);

    vx_object_array arrays[] = {vxCreateObjectArray(context, (vx_reference)first, 2),
                                vxCreateObjectArray(context, (vx_reference)first, 2)};
    CHECK_OK(vxuMove(context, (vx_reference)first, vxGetObjectArrayItem(arrays[0], 1)));
    vx_image item = (vx_image)vxGetObjectArrayItem(arrays[1], 1);
    CHECK_OK(swap(arrays[0], arrays[1]));
    CHECK_EQ(corner(item), 2);
}

static void memory_of_the_application_stays_where_it_is(void) {
    static vx_uint8 pixels[HEIGHT][WIDTH + 3] = {{7}};
    vx_imagepatch_addressing_t layout = {
        .dim_x = WIDTH, .dim_y = HEIGHT, .stride_x = 1, .stride_y = WIDTH + 3};
    vx_image wrapped =
        vxCreateImageFromHandle(context, VX_DF_IMAGE_U8, &layout, (void *[]){pixels}, VX_MEMORY_TYPE_HOST);
    vx_image other = image_of(9);
    CHECK_OK(swap(wrapped, other));
    CHECK(pixel_at(other, 0, 0) == 7 && pixels[HEIGHT - 1][WIDTH - 1] == 9 && pixels[0][WIDTH] == 0);
}

static void swaps_and_moves_keep_their_place_in_a_graph(void) {
    vx_graph graph = vxCreateGraph(context);
    vx_image input = image_of(0), kept = image_of(50), output = image_of(0);
    vx_image fresh = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT),
             moved = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT),
             copied = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT);
    vxNotNode(graph, moved, output);
    vxSwapNode(graph, (vx_reference)moved, (vx_reference)kept);
    vxMoveNode(graph, (vx_reference)fresh, (vx_reference)moved);
    vxNotNode(graph, input, fresh);
    /* The output is the input of the run before. */
    for (vx_uint8 run = 1; run < 5; run++) {
        CHECK_OK(vxSetImagePixelValues(input, &(vx_pixel_value_t){.U8 = run}));
        CHECK_OK(vxProcessGraph(graph));
        CHECK_EQ(corner(output), run == 1 ? 255 - 50 : run - 1);
    }
    vxNotNode(graph, fresh, copied);
    CHECK_REFUSED(vxVerifyGraph(graph), VX_ERROR_INVALID_GRAPH,
                  "undefined after the move, but node 4 reads it");
}

int main(void) {
    context = vxCreateContext();
    capture_log(context);
    the_writer_comes_first_then_the_modifier_then_the_readers();
    a_node_changes_a_part_of_what_another_wrote();
    squares_add_up_from_run_to_run();
    a_swap_copies_nothing_and_parts_follow_it();
    memory_of_the_application_stays_where_it_is();
    swaps_and_moves_keep_their_place_in_a_graph();
    CHECK_OK(vxReleaseContext(&context));
}
