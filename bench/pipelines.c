/* Times one graph frame by frame, and again through queues. It prints microseconds a frame: without the
 * pipeline, with it, and with the data left where the nodes run.
 *
 * usage: pipelines kernels|grey|colour WIDTH HEIGHT SECONDS
 *
 * The exit status is 1 if a call fails, 2 if a queued frame differs, and 3 if the graph needs a GPU and has
 * none.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <VX/vx_khr_pipelining.h>

enum { BUFFERS = 6, ROUNDS = 5 };
enum { FAILS = 1, DIFFERS, LACKS };

static vx_context context;
static vx_rectangle_t all;
static vx_reference inputs[BUFFERS], outputs[BUFFERS];

static void VX_CALLBACK show(vx_context owner, vx_reference subject, vx_status status,
                             const vx_char *message) {
    (void)owner, (void)subject, (void)status;
    fprintf(stderr, "%s\n", message);
}

static void check(vx_status status) {
    if (status != VX_SUCCESS) exit(status == VX_ERROR_NOT_SUPPORTED ? LACKS : FAILS);
}

typedef struct {
    vx_image image;
    vx_map_id id;
    vx_uint8 *pixels;
    size_t stride, row_bytes;
} mapping;

static mapping map(vx_reference image, vx_enum usage) {
    mapping made = {.image = (vx_image)image};
    vx_imagepatch_addressing_t layout;
    check(vxMapImagePatch(made.image, &all, 0, &made.id, &layout, (void **)&made.pixels, usage,
                          VX_MEMORY_TYPE_HOST, 0));
    made.stride = layout.stride_y, made.row_bytes = (size_t)layout.stride_x * layout.dim_x;
    return made;
}

static void unmap(mapping mapped) { check(vxUnmapImagePatch(mapped.image, mapped.id)); }

static vx_uint64 mix(vx_uint64 state, vx_uint8 byte) { return (state ^ byte) * 0x100000001B3; }

/* Each pixel depends on all before it, so no compiler or library can divide this work. */
static vx_status VX_CALLBACK chain(vx_node node, const vx_reference *images, vx_uint32 count) {
    (void)node, (void)count;
    mapping from = map(images[0], VX_READ_ONLY), to = map(images[1], VX_WRITE_ONLY);
    vx_uint64 state = 1;
    for (size_t y = 0; y < all.end_y; y++) {
        for (size_t x = 0; x < from.row_bytes; x++) {
            state = mix(state, from.pixels[y * from.stride + x]);
            to.pixels[y * to.stride + x] = (vx_uint8)(state >> 32);
        }
    }
    unmap(from), unmap(to);
    return VX_SUCCESS;
}

static void add_chain(vx_graph graph, vx_reference input, vx_reference output) {
    vx_enum id;
    char name[32];
    check(vxAllocateUserKernelId(context, &id));
    snprintf(name, sizeof name, "bench.chain.%x", id);
    vx_kernel kernel = vxAddUserKernel(context, name, id, chain, 2, NULL, NULL, NULL);
    check(vxAddParameterToKernel(kernel, 0, VX_INPUT, VX_TYPE_IMAGE, VX_PARAMETER_STATE_REQUIRED));
    check(vxAddParameterToKernel(kernel, 1, VX_OUTPUT, VX_TYPE_IMAGE, VX_PARAMETER_STATE_REQUIRED));
    check(vxFinalizeKernel(kernel));
    vx_node node = vxCreateGenericNode(graph, kernel);
    check(vxSetParameterByIndex(node, 0, input));
    check(vxSetParameterByIndex(node, 1, output));
}

static void on_gpu(vx_node node) { check(vxSetNodeTarget(node, VX_TARGET_STRING, "gpu")); }

static vx_image open_image(vx_graph graph) { return vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT); }

static vx_graph build(const char *kind, vx_reference input, vx_reference output) {
    vx_graph graph = vxCreateGraph(context);
    if (!strcmp(kind, "kernels")) {
        vx_reference between =
            (vx_reference)vxCreateVirtualImage(graph, all.end_x, all.end_y, VX_DF_IMAGE_U8);
        add_chain(graph, input, between);
        add_chain(graph, between, output);
        return graph;
    }
    vx_image grey = (vx_image)input, smooth = open_image(graph), across = open_image(graph),
             down = open_image(graph), slope = open_image(graph);
    if (!strcmp(kind, "colour"))
        on_gpu(vxChannelExtractNode(graph, (vx_image)input, VX_CHANNEL_G, grey = open_image(graph)));
    vx_scalar shift = vxCreateScalar(context, VX_TYPE_INT32, &(vx_int32){2});
    on_gpu(vxGaussian3x3Node(graph, grey, smooth));
    on_gpu(vxSobel3x3Node(graph, smooth, across, down));
    on_gpu(vxMagnitudeNode(graph, across, down, slope));
    on_gpu(vxConvertDepthNode(graph, slope, (vx_image)output, VX_CONVERT_POLICY_SATURATE, shift));
    return graph;
}

static void draw(vx_reference image, vx_uint8 seed) {
    mapping mapped = map(image, VX_WRITE_ONLY);
    vx_uint64 state = seed;
    for (size_t at = 0; at < all.end_y * mapped.stride - (mapped.stride - mapped.row_bytes); at++) {
        mapped.pixels[at] = (vx_uint8)((state = mix(state, 1)) >> 32);
    }
    unmap(mapped);
}

static vx_uint64 digest(vx_reference image) {
    mapping mapped = map(image, VX_READ_ONLY);
    vx_uint64 state = 1;
    for (size_t y = 0; y < all.end_y; y++) {
        for (size_t x = 0; x < mapped.row_bytes; x++)
            state = mix(state, mapped.pixels[y * mapped.stride + x]);
    }
    unmap(mapped);
    return state;
}

/* A map makes the whole frame cross the bus. The pixels are left alone, as a camera or a display moves them
 * itself. */
static void touch(vx_reference image, vx_enum usage) { unmap(map(image, usage)); }

static void run_resident(vx_graph graph, long frames) {
    while (frames--) check(vxProcessGraph(graph));
}

static void run_one_by_one(vx_graph graph, long frames) {
    while (frames--) {
        touch(inputs[0], VX_READ_AND_WRITE);
        check(vxProcessGraph(graph));
        touch(outputs[0], VX_READ_ONLY);
    }
}

static void run_queued(vx_graph graph, long frames) {
    for (long frame = 0; frame < frames + BUFFERS; frame++) {
        vx_reference input = inputs[frame % BUFFERS], output = outputs[frame % BUFFERS];
        vx_uint32 count;
        if (frame >= BUFFERS) {
            check(vxGraphParameterDequeueDoneRef(graph, 0, &input, 1, &count));
            check(vxGraphParameterDequeueDoneRef(graph, 1, &output, 1, &count));
            touch(output, VX_READ_ONLY);
        }
        if (frame < frames) {
            touch(input, VX_READ_AND_WRITE);
            check(vxGraphParameterEnqueueReadyRef(graph, 1, &output, 1));
            check(vxGraphParameterEnqueueReadyRef(graph, 0, &input, 1));
        }
    }
    check(vxWaitGraph(graph));
}

/* Microseconds a frame, with the time that a pipeline takes to fill and to empty. */
static double timed(void (*run)(vx_graph, long), vx_graph graph, long frames) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    run(graph, frames);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((end.tv_sec - start.tv_sec) * 1e6 + (end.tv_nsec - start.tv_nsec) / 1e3) / frames;
}

static int ascending(const void *a, const void *b) {
    return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

int main(int count, char **arguments) {
    if (count != 5) return FAILS;
    const char *kind = arguments[1];
    all.end_x = atoi(arguments[2]), all.end_y = atoi(arguments[3]);
    context = vxCreateContext();
    vxRegisterLogCallback(context, show, vx_false_e);
    for (int i = 0; i < BUFFERS; i++) {
        vx_df_image format = strcmp(kind, "colour") ? VX_DF_IMAGE_U8 : VX_DF_IMAGE_RGB;
        inputs[i] = (vx_reference)vxCreateImage(context, all.end_x, all.end_y, format);
        outputs[i] = (vx_reference)vxCreateImage(context, all.end_x, all.end_y, VX_DF_IMAGE_U8);
    }
    vx_graph plain = build(kind, inputs[0], outputs[0]), queued = build(kind, inputs[0], outputs[0]);
    vx_graph_parameter_queue_params_t queues[] = {{0, BUFFERS, inputs}, {1, BUFFERS, outputs}};
    check(vxSetGraphScheduleConfig(queued, VX_GRAPH_SCHEDULE_MODE_QUEUE_AUTO, 2, queues));

    /* Each of these rounds draws new frames, so that a stale result cannot pass. */
    for (int round = 0; round < 3; round++) {
        vx_uint64 expected[BUFFERS];
        for (int i = BUFFERS - 1; i >= 0; i--) {
            draw(inputs[0], round * BUFFERS + i);
            check(vxProcessGraph(plain));
            expected[i] = digest(outputs[0]);
            draw(inputs[i], round * BUFFERS + i);
        }
        draw(outputs[0], 0);
        run_queued(queued, BUFFERS);
        for (int i = 0; i < BUFFERS; i++) {
            if (digest(outputs[i]) != expected[i]) return DIFFERS;
        }
    }

    double seconds = atof(arguments[4]), times[3][ROUNDS];
    long frames = seconds * 1e6 / ROUNDS / timed(run_one_by_one, plain, 3);
    for (int round = 0; round < ROUNDS && seconds > 0; round++) {
        times[0][round] = timed(run_one_by_one, plain, frames + 1);
        times[1][round] = timed(run_queued, queued, 2 * frames + BUFFERS);
        times[2][round] = timed(run_resident, plain, frames / 4 + 1);
    }
    for (int way = 0; way < 3 && seconds > 0; way++) {
        qsort(times[way], ROUNDS, sizeof(double), ascending);
        printf("%f\n", times[way][ROUNDS / 2]);
    }
    check(vxReleaseContext(&context));
}
