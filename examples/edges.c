/* Finds the edges of a photograph with one OpenVX graph, and times it.
 *
 * usage: edges INPUT.{png,jpg} OUTPUT.png
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <VX/vx.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { RGB_BYTES = 3, EDGE_STRENGTH = 40 };
static const double TIMING_SECONDS = 0.25;

static void fail(const char *action, const char *subject, const char *reason) {
    fprintf(stderr, "edges: cannot %s %s: %s\n", action, subject, reason);
    exit(EXIT_FAILURE);
}

static void require(vx_status status, const char *action, const char *subject) {
    char reason[32];
    snprintf(reason, sizeof reason, "OpenVX status %d", status);
    if (status != VX_SUCCESS) fail(action, subject, reason);
}

static void VX_CALLBACK print_log(vx_context context, vx_reference reference, vx_status status,
                                  const vx_char *message) {
    (void)context, (void)reference, (void)status;
    fprintf(stderr, "edges: %s\n", message);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

/* Makes an RGB image of even width and height, as 4:2:0 needs, by repeating the last column and row. */
static vx_image even_image(vx_context context, const vx_uint8 *pixels, vx_uint32 width, vx_uint32 height) {
    vx_rectangle_t whole = {0, 0, width + width % 2, height + height % 2};
    vx_image image = vxCreateImage(context, whole.end_x, whole.end_y, VX_DF_IMAGE_RGB);
    vx_imagepatch_addressing_t layout;
    vx_map_id map;
    void *base;
    require(vxMapImagePatch(image, &whole, 0, &map, &layout, &base, VX_WRITE_ONLY, VX_MEMORY_TYPE_HOST,
                            VX_NOGAP_X),
            "map", "the input image");
    size_t row_bytes = (size_t)width * RGB_BYTES;
    for (vx_uint32 y = 0; y < whole.end_y; y++) {
        vx_uint8 *row = vxFormatImagePatchAddress2d(base, 0, y, &layout);
        memcpy(row, pixels + (y < height ? y : height - 1) * row_bytes, row_bytes);
        if (width % 2) memcpy(row + row_bytes, row + row_bytes - RGB_BYTES, RGB_BYTES);
    }
    require(vxUnmapImagePatch(image, map), "unmap", "the input image");
    return image;
}

static void replicate_border(vx_node node) {
    vx_border_t border = {.mode = VX_BORDER_REPLICATE};
    require(vxSetNodeAttribute(node, VX_NODE_BORDER, &border, sizeof border), "set", "a border");
}

/* The images between the nodes are virtual, so the library need never hold them whole. */
static vx_graph edge_graph(vx_context context, vx_image rgb, vx_image edges) {
    vx_graph graph = vxCreateGraph(context);
    vx_image yuv = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_IYUV);
    vx_image luma = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_U8);
    vx_image smooth = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_U8);
    vx_image dx = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_S16);
    vx_image dy = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_S16);
    vx_image magnitude = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_S16);
    vx_image strength = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_U8);

    vx_int32 halve = 1;
    vx_scalar shift = vxCreateScalar(context, VX_TYPE_INT32, &halve);
    vx_pixel_value_t limit = {.U8 = EDGE_STRENGTH};
    vx_threshold threshold =
        vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_BINARY, VX_DF_IMAGE_U8, VX_DF_IMAGE_U8);
    require(vxCopyThresholdValue(threshold, &limit, VX_WRITE_ONLY, VX_MEMORY_TYPE_HOST), "set",
            "the threshold");

    vxColorConvertNode(graph, rgb, yuv);
    vxChannelExtractNode(graph, yuv, VX_CHANNEL_Y, luma);
    replicate_border(vxGaussian3x3Node(graph, luma, smooth));
    replicate_border(vxSobel3x3Node(graph, smooth, dx, dy));
    vxMagnitudeNode(graph, dx, dy, magnitude);
    vxConvertDepthNode(graph, magnitude, strength, VX_CONVERT_POLICY_SATURATE, shift);
    vxThresholdNode(graph, strength, threshold, edges);
    require(vxVerifyGraph(graph), "verify", "the graph");
    return graph;
}

static double seconds_per_frame(vx_graph graph) {
    require(vxProcessGraph(graph), "run", "the graph"); /* The first run also starts the threads. */
    double start = seconds(), elapsed;
    int frames = 0;
    do {
        require(vxProcessGraph(graph), "run", "the graph");
        frames++;
    } while ((elapsed = seconds() - start) < TIMING_SECONDS);
    return elapsed / frames;
}

static void save(vx_image image, vx_uint32 width, vx_uint32 height, const char *path) {
    vx_rectangle_t part = {0, 0, width, height};
    vx_imagepatch_addressing_t layout;
    vx_map_id map;
    void *base;
    require(
        vxMapImagePatch(image, &part, 0, &map, &layout, &base, VX_READ_ONLY, VX_MEMORY_TYPE_HOST, VX_NOGAP_X),
        "map", "the result");
    if (!stbi_write_png(path, width, height, 1, base, layout.stride_y))
        fail("write", path, "the folder is missing, full or not writable");
    require(vxUnmapImagePatch(image, map), "unmap", "the result");
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: edges INPUT.{png,jpg} OUTPUT.png\n");
        return EXIT_FAILURE;
    }
    int width, height;
    vx_uint8 *pixels = stbi_load(argv[1], &width, &height, NULL, RGB_BYTES);
    if (pixels == NULL) fail("read the picture", argv[1], stbi_failure_reason());

    vx_context context = vxCreateContext();
    require(vxGetStatus((vx_reference)context), "create", "a context");
    vxRegisterLogCallback(context, print_log, vx_false_e);
    vx_image rgb = even_image(context, pixels, width, height);
    stbi_image_free(pixels);
    vx_image edges = vxCreateImage(context, width + width % 2, height + height % 2, VX_DF_IMAGE_U8);

    double time = seconds_per_frame(edge_graph(context, rgb, edges));
    save(edges, width, height, argv[2]);
    printf("%s: %d x %d pixels, %.3f ms per frame; the edges are in %s\n", argv[1], width, height, time * 1e3,
           argv[2]);

    /* This releases every object made in the context. */
    require(vxReleaseContext(&context), "release", "the context");
    return EXIT_SUCCESS;
}
