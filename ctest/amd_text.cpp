// Graphs from and to text.
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <vector>

#include "amd.h"

using std::string;

static std::map<string, vx_reference> declared;

static void VX_CALLBACK declare(void *, vx_reference object, const char *name, const char *params) {
    declared[string(name) + ":" + params] = object;
}

static vx_status import(vx_graph graph, string text, std::vector<vx_reference> &arguments) {
    AgoGraphImportInfo info = {text.data(), vx_uint32(arguments.size()), arguments.data(), 0, declare,
                               nullptr};
    return vxSetGraphAttribute(graph, VX_GRAPH_ATTRIBUTE_AMD_IMPORT_FROM_TEXT, &info, sizeof info);
}

static vx_status import(vx_graph graph, const string &text, std::vector<vx_reference> &&arguments = {}) {
    return import(graph, text, arguments);
}

static string exported(vx_graph graph, std::vector<vx_reference> arguments = {}) {
    AgoGraphExportInfo info = {"out.gdf", vx_uint32(arguments.size()), arguments.data(), "two\nlines"};
    CHECK_OK(vxSetGraphAttribute(graph, VX_GRAPH_ATTRIBUTE_AMD_EXPORT_TO_TEXT, &info, sizeof info));
    return (std::stringstream() << std::ifstream("out.gdf").rdbuf()).str();
}

// What a text that reads $1 and writes $2 makes of a pixel.
static int result_of(vx_context context, const string &text, vx_uint8 pixel) {
    vx_graph graph = vxCreateGraph(context);
    vx_image output = filled_image(context, 16, 8, 0);
    if (import(graph, text, {REF(filled_image(context, 16, 8, pixel)), REF(output)}) != VX_SUCCESS)
        FAIL("%s", captured_log()->text);
    CHECK_OK(vxProcessGraph(graph));
    return pixel_at(output, 8, 4);
}

static void every_statement_has_its_effect(vx_context context) {
    AgoContextTextMacroInfo twice = {"twice", const_cast<char *>("node add $1 $1 scalar:ENUM,WRAP $2")};
    CHECK_OK(vxSetContextAttribute(context, VX_CONTEXT_ATTRIBUTE_AMD_SET_TEXT_MACRO, &twice, sizeof twice));
    CHECK_REFUSED(
        vxSetContextAttribute(context, VX_CONTEXT_ATTRIBUTE_AMD_SET_TEXT_MACRO, &twice, sizeof twice),
        VX_FAILURE, "already is a macro");
    std::ofstream("plus.gdf") << "def-var-default Amount 50\n"
                                 "def-var-default W WIDTH($1)\n"
                                 "data $!k = image-uniform:U008,$W,8,$Amount\n"
                                 "node add $1 $!k scalar:ENUM,SATURATE $2\n";
    const char *text = R"(
        import amd_host   # for test.add_one
        def-var Last 1+2*(2-1)
        def-var F FORMAT($1)
        def-macro same
            data $!between = image-virtual:VIRT,0,0
            node not $1 $!between
            node org.khronos.openvx.not $!between \
                 $2 attr:AFFINITY:CPU
        endmacro
        alias source $1
        for i in 0:$Last
            data step{i} = image-virtual:$F,16,8
        endfor
        file plus.gdf source step0 /def-var:Amount=3
        for i in 1:$Last,2
            macro twice step{i-1} step{i}
        endfor
        if $Last < 3
            if $Undefined == 1
                nonsense
            endif
        elseif {$Last+1} == 4
            macro same step1 step2
        else
            nonsense
        endif
        data planes = image:NV12,16,8
        data levels = pyramid:U008,16,8,2,HALF
        data past = delay:2,[image:U008,16,8]
        macro same step3 planes[0]
        node gaussian_pyramid planes[0] levels attr:BORDER_MODE:REPLICATE
        node test.add_one levels[0] past[-1]
        node copy past[-1] $2
        exit
        nonsense
    )";
    CHECK_EQ(result_of(context, text, 10), (10 + 3) * 4 + 1);

    vx_image named = filled_image(context, 16, 8, 9);
    CHECK_OK(vxSetReferenceName(REF(named), "nine"));
    CHECK_EQ(result_of(context, "node add nine planes[0] scalar:ENUM,WRAP $2", 0), 9 + 52);

    vx_graph graph = vxCreateGraph(context);
    std::vector<vx_reference> made(3, REF(&made));
    CHECK_OK(import(graph,
                    "set-args image:U008,4,4 image:U008,4,4\nnode not $1 $2\n"
                    "data m = matrix:FLOAT32,2,3:read,m.txt\ndirective m VX_DIRECTIVE_READ_ONLY",
                    made));
    CHECK_OK(vxProcessGraph(graph));
    CHECK(pixel_at((vx_image)made[1], 3, 3) == 255 && made[2] == nullptr);
    CHECK_ATTRIBUTE(vxQueryMatrix, (vx_matrix)declared.at("m:read,m.txt"), VX_MATRIX_ROWS, vx_size, 3);
}

static void files_read_the_same_however_they_were_saved(vx_context context) {
    string windows = "# caf\xE9\r\nnode not \\\r\n$1 $2\r\n", little = "\xFF\xFE", big = "\xFE\xFF";
    for (char byte : windows) little += {byte, 0}, big += {0, byte};
    for (const string &saved : {windows, "\xEF\xBB\xBF" + windows, little, big}) {
        std::ofstream("saved.gdf") << saved;
        CHECK_EQ(result_of(context,
                           "\xEF\xBB\xBF"
                           "file saved.gdf $1 $2\r\n",
                           5),
                 250);
    }
    for (const string &saved : {little, big})
        CHECK_REFUSED(import(vxCreateGraph(context), saved), VX_FAILURE, "UTF-16");
}

static void a_fault_gives_its_line_and_cause_and_changes_nothing(vx_context context) {
    std::ofstream("endless.gdf") << "file endless.gdf";
    string doubling = "def-var V0 0123456789x\n";
    for (int step = 1; step < 40; step++)
        doubling += "def-var V" + std::to_string(step) + " $V" + std::to_string(step - 1) + "$V" +
                    std::to_string(step - 1) + "\n";
    const std::pair<string, const char *> faults[] = {
        {"\\\n\nnonsense", "line 6: \"nonsense\" is not a statement"},
        {"node nothing a b", "line 4: no kernel has the name"},
        {"node com.amd.openvx.Not_U8_U8 a b", "private kernels"},
        {"node not a c", "there is no object \"c\""},
        {"node not a b a", "has 2 parameters"},
        {"node not a[0] b", "not a plane"},
        {"node not scalar:UINT8,256 b", "the value is \"256\""},
        {"node not a image:S016,4,4", "\"line 4\" (org.khronos.openvx.not): parameter 1"},
        {"data c = image:U008,4", "the height is missing"},
        {"data c = image:U008,4,4,4", "more than the description needs"},
        {"data c = image:U8,4,4", "four characters"},
        {"data c = tensor:7,{1},INT8,0", "1 to 6"},
        {"data c = delay:2,[delay:2,[lut:UINT8,1]]", "another kind"},
        {"data c = image:U008,$Width,4", "no variable Width"},
        {"#!bytes a 0 00", "takes no bytes"},
        {"data c = lut:UINT8,2\n#!bytes c 1 0000", "within table"},
        {"def-macro m\nnode not $1 $2", "no endmacro"},
        {"def-macro m\n\nnonsense\nendmacro\nmacro m", "line 8: macro \"m\": line 2:"},
        {"else", "no if"},
        {"if 1 = 1", "compare two integers"},
        {"for i in 0:9,0", "must be like"},
        {"file absent.gdf", "No such file"},
        {"file .", "not a regular file"},
        {"file endless.gdf", "limit of 16"},
        {"for i in 0:9223372036854775807\nalias x y", "limit of 200000 lines"},
        {"def-macro m\nfor i in 0:999\nalias x y\nendmacro\nfor i in 0:999\nmacro m",
         "limit of 200000 lines"},
        {"for i in 0:199000\nnode not a b\nnode not a b", "limit of 200000 lines"},
        {doubling, "limit of 8192 bytes"},
    };
    vx_graph graph = vxCreateGraph(context);
    vx_uint32 objects;
    CHECK_OK(vxQueryContext(context, VX_CONTEXT_REFERENCES, &objects, sizeof objects));
    for (const auto &[text, cause] : faults) {
        clear_log();
        vx_status status =
            import(graph, "data a = image:U008,4,4\ndata b = image:U008,4,4\nnode box_3x3 a b\n" + text);
        if (status != VX_FAILURE || !strstr(captured_log()->text, cause))
            FAIL("%s: %s", cause, captured_log()->text);
        CHECK_ATTRIBUTE(vxQueryGraph, graph, VX_GRAPH_NUMNODES, vx_uint32, 0);
        CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_REFERENCES, vx_uint32, objects);
    }
}

static vx_status VX_CALLBACK accept(vx_node, const vx_reference[], vx_uint32, vx_meta_format[]) {
    return VX_SUCCESS;
}

static void an_export_keeps_each_kind_of_object(vx_context context) {
    CHECK_OK(vxFinalizeKernel(start_kernel(context, "test.any", "r", increment, accept, nullptr)));
    string masters =
        "type Pair userstruct:8\ndata bits = image:U001,40,8\ndata block = tensor:3,{4,5,6},FLOAT16,0\n";
    for (string description : {"image:F332,3,5",
                               "image-uniform:RGB2,4,4,1,2,3",
                               "image-uniform:S016,4,4,65535",
                               "image-roi:bits,8,1,21,5",
                               "pyramid:U008,64,64,3,ORB",
                               "pyramid:U008,64,64,3,0.75",
                               "array:KEYPOINT,9",
                               "array:Pair,2",
                               "lut:INT16,8",
                               "scalar:INT8,-3",
                               "scalar:UINT64,18446744073709551615",
                               "scalar:FLOAT32,0.1",
                               "scalar:ENUM,CHANNEL_Y",
                               "scalar:ENUM,0x00001234",
                               "scalar:DF_IMAGE,NV12",
                               "scalar:STRING,a/b.txt",
                               "scalar:VX_TYPE_NN_ROI_POOL_PARAMS",
                               "matrix:INT32,2,3",
                               "convolution:3,5,16",
                               "distribution:4,-2,16",
                               "remap:4,5,6,7",
                               "threshold:RANGE,909193299,942682197:I,-5,9",
                               "tensor:1,{7},INT64,0",
                               "tensor-from-roi:block,3,{1,1,1},{2,3,4}",
                               "objectarray:2,[tensor:2,{2,3},INT16,8]",
                               "delay:3,[objectarray:2,[lut:UINT8,4]]"}) {
        string item = description.rfind("delay", 0) == 0 ? "[-2][1]" : "";
        vx_graph graph = vxCreateGraph(context), again = vxCreateGraph(context);
        if (import(graph, masters + "data it = " + description + "\nnode test.any it" + item) != VX_SUCCESS)
            FAIL("%s", captured_log()->text);
        string text = exported(graph);
        if (text.find("data it = " + description + "\n") == string::npos)
            FAIL("%s:\n%s", description.c_str(), text.c_str());
        CHECK_OK(import(again, text));
        CHECK(exported(again) == text);
    }
}

static void an_exported_graph_computes_the_same_in_another_context(vx_context context) {
    vx_graph graph = vxCreateGraph(context);
    vx_image input = filled_image(context, 16, 8, 0), output = filled_image(context, 16, 8, 0);
    vx_image sum = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_U8), raised = virtual_image(graph);
    vxSetReferenceName(REF(sum), "data_2"), vxSetReferenceName(REF(raised), "no # word");
    vx_convolution weights = vxCreateConvolution(context, 3, 3);
    vx_int16 ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
    CHECK_OK(vxCopyConvolutionCoefficients(weights, ones, VX_WRITE_ONLY, VX_MEMORY_TYPE_HOST));
    vxConvolveNode(graph, input, weights, sum);
    unary_node(graph, "test.add_one", sum, raised);
    vx_object_array from = vxCreateObjectArray(context, REF(input), 2),
                    to = vxCreateObjectArray(context, REF(input), 2);
    vxCopyNode(graph, REF(raised), vxGetObjectArrayItem(from, 1));
    vx_bool both[] = {vx_true_e, vx_true_e};
    vx_node first = unary_node(graph, "not", vxGetObjectArrayItem(from, 0), vxGetObjectArrayItem(to, 0));
    CHECK_OK(vxReplicateNode(graph, first, both, 2));
    vxCopyNode(graph, vxGetObjectArrayItem(to, 1), REF(output));

    vx_threshold range =
        vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_RANGE, VX_DF_IMAGE_U8, VX_DF_IMAGE_U8);
    vx_pixel_value_t on_true = {}, on_false = {};
    on_false.U8 = 77;
    CHECK_OK(vxCopyThresholdOutput(range, &on_true, &on_false, VX_WRITE_ONLY, VX_MEMORY_TYPE_HOST));
    vx_graph marking = vxCreateGraph(context);
    vxThresholdNode(marking, input, range, output);

    vx_context other = vxCreateContext();
    capture_log(other);
    CHECK_EQ(result_of(other, exported(graph, {REF(input), REF(output)}), 3), 255 - (9 * 3 + 1));
    CHECK_EQ(result_of(other, exported(marking, {REF(input), REF(output)}), 3), 77);
    CHECK_OK(vxReleaseContext(&other));
}

int main() {
    char folder[] = "/tmp/ferrovx-text-XXXXXX";
    std::filesystem::current_path(mkdtemp(folder));
    vx_context context = vxCreateContext();
    capture_log(context);
    every_statement_has_its_effect(context);
    files_read_the_same_however_they_were_saved(context);
    a_fault_gives_its_line_and_cause_and_changes_nothing(context);
    an_export_keeps_each_kind_of_object(context);
    an_exported_graph_computes_the_same_in_another_context(context);
    CHECK_OK(vxReleaseContext(&context));
    std::filesystem::remove_all(folder);
}
