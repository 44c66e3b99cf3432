/* Streams frames through a graph with two queues. While the library works on some frames, this program draws
 * the next and reads the last. It follows a bright spot that crosses a dark picture.
 *
 *     cc stream.c -lopenvx && ./a.out
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <VX/vx_khr_pipelining.h>

enum { WIDTH = 1280, HEIGHT = 720, FRAMES = 100, BUFFERS = 4 };
enum { INPUT, OUTPUT }; /* The graph's parameters. */

static void VX_CALLBACK show(vx_context context, vx_reference subject, vx_status status,
                             const vx_char *message) {
    (void)context, (void)subject, (void)status;
    fprintf(stderr, "%s\n", message);
}

static void check(vx_status status) {
    if (status != VX_SUCCESS) exit(EXIT_FAILURE);
}

static vx_uint8 *map(vx_reference image, vx_enum usage, vx_map_id *id, vx_imagepatch_addressing_t *layout) {
    vx_rectangle_t all = {0, 0, WIDTH, HEIGHT};
    void *pixels;
    check(vxMapImagePatch((vx_image)image, &all, 0, id, layout, &pixels, usage, VX_MEMORY_TYPE_HOST, 0));
    return pixels;
}

/* Stands for a camera. */
static void draw(vx_reference image, int frame) {
    vx_map_id id;
    vx_imagepatch_addressing_t layout;
    vx_uint8 *pixels = map(image, VX_WRITE_ONLY, &id, &layout);
    for (int y = 0; y < HEIGHT; y++) memset(pixels + y * layout.stride_y, 0, WIDTH);
    pixels[HEIGHT / 2 * layout.stride_y + 10 + 12 * frame] = 255;
    check(vxUnmapImagePatch((vx_image)image, id));
}

/* Stands for a display. */
static void report(vx_reference image, int frame) {
    vx_map_id id;
    vx_imagepatch_addressing_t layout;
    const vx_uint8 *pixels = map(image, VX_READ_ONLY, &id, &layout),
                   *row = pixels + HEIGHT / 2 * layout.stride_y;
    int brightest = 0;
    for (int x = 0; x < WIDTH; x++) brightest = row[x] > row[brightest] ? x : brightest;
    printf("frame %d: the spot is at %d\n", frame, brightest);
    check(vxUnmapImagePatch((vx_image)image, id));
}

int main(void) {
    vx_context context = vxCreateContext();
    vxRegisterLogCallback(context, show, vx_false_e);
    vx_reference inputs[BUFFERS], outputs[BUFFERS];
    for (int i = 0; i < BUFFERS; i++) {
        inputs[i] = (vx_reference)vxCreateImage(context, WIDTH, HEIGHT, VX_DF_IMAGE_U8);
        outputs[i] = (vx_reference)vxCreateImage(context, WIDTH, HEIGHT, VX_DF_IMAGE_U8);
    }

    /* The nodes get the first image of each list. The queues then put the others in its place. */
    vx_graph graph = vxCreateGraph(context);
    vx_image wider = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT);
    vxDilate3x3Node(graph, (vx_image)inputs[0], wider);
    vxGaussian3x3Node(graph, wider, (vx_image)outputs[0]);
    vx_graph_parameter_queue_params_t queues[] = {{INPUT, BUFFERS, inputs}, {OUTPUT, BUFFERS, outputs}};
    check(vxSetGraphScheduleConfig(graph, VX_GRAPH_SCHEDULE_MODE_QUEUE_AUTO, 2, queues));
    check(vxVerifyGraph(graph));

    /* The first rounds only fill the queues, and the last only empty them. */
    for (int frame = 0; frame < FRAMES + BUFFERS; frame++) {
        vx_reference input = inputs[frame % BUFFERS], output = outputs[frame % BUFFERS];
        if (frame >= BUFFERS) {
            vx_uint32 count;
            check(vxGraphParameterDequeueDoneRef(graph, INPUT, &input, 1, &count));
            check(vxGraphParameterDequeueDoneRef(graph, OUTPUT, &output, 1, &count));
            report(output, frame - BUFFERS);
        }
        if (frame < FRAMES) {
            draw(input, frame);
            check(vxGraphParameterEnqueueReadyRef(graph, INPUT, &input, 1));
            check(vxGraphParameterEnqueueReadyRef(graph, OUTPUT, &output, 1));
        }
    }
    check(vxWaitGraph(graph)); /* Fails if any frame did. */
    check(vxReleaseContext(&context));
}
