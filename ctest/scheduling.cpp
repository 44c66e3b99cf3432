// Graphs in the background and on many threads.
#include <dirent.h>

#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include <VX/vxu.h>

#include "pixels.h"

namespace {

// Deliberately not atomic: the library must not run one user kernel on two threads at once.
long runs;

vx_status VX_CALLBACK count(vx_node, const vx_reference *, vx_uint32) {
    long before = runs;
    std::this_thread::yield();
    runs = before + 1;
    return VX_SUCCESS;
}

vx_graph counting_graph(vx_context context, vx_kernel kernel) {
    vx_graph graph = vxCreateGraph(context);
    filter_node(graph, kernel, filled_image(context, 4, 4, 0), filled_image(context, 4, 4, 0));
    return graph;
}

template <typename Work> void on_eight_threads(Work work) {
    std::vector<std::thread> threads;
    for (int index = 0; index < 8; index++) threads.emplace_back(work, index);
    for (auto &thread : threads) thread.join();
}

void every_scheduled_run_happens_once() {
    vx_context context = vxCreateContext();
    vx_kernel kernel = add_filter(context, "test.count", count);
    vx_graph shared = counting_graph(context, kernel);
    CHECK_STATUS(vxWaitGraph(shared), VX_FAILURE);
    on_eight_threads([&](int) {
        vx_graph own = counting_graph(context, kernel);
        for (int round = 0; round < 50; round++) {
            for (vx_graph graph : {shared, own, own}) CHECK_OK(vxScheduleGraph(graph));
            CHECK_OK(vxProcessGraph(shared));
            for (vx_graph graph : {shared, own}) CHECK_OK(vxWaitGraph(graph));
        }
    });
    CHECK_EQ(runs, 8 * 50 * 4);

    vx_graph other = counting_graph(context, kernel);
    for (int round = 0; round < 20; round++) CHECK_OK(vxScheduleGraph(shared));
    CHECK_OK(vxReleaseGraph(&shared));
    CHECK_EQ(runs, 1620);
    for (int round = 0; round < 20; round++) CHECK_OK(vxScheduleGraph(other));
    CHECK_OK(vxReleaseContext(&context));
    CHECK_EQ(runs, 1640);
}

void threads_with_a_context_each_share_the_workers() {
    on_eight_threads([](int index) {
        for (int round = 0; round < 5; round++) {
            vx_context context = vxCreateContext();
            vx_image input = filled_image(context, 1280, 720, vx_uint8(index)),
                     output = filled_image(context, 1280, 720, 99);
            for (int frame = 0; frame < 5; frame++) CHECK_OK(vxuMedian3x3(context, input, output));
            for (vx_uint32 y = 0; y < 720; y++) CHECK_EQ(pixel_at(output, y, y), index);
            CHECK_OK(vxReleaseContext(&context));
        }
    });
}

// A GPU's driver keeps threads of its own, and the kernel may list a thread for a moment after it was joined.
bool threads_have_ended() {
    for (int attempt = 0; attempt < 500; attempt++) {
        DIR *tasks = opendir("/proc/self/task");
        int threads = 0;
        while (dirent *entry = readdir(tasks)) {
            std::string name;
            std::ifstream(std::string("/proc/self/task/") + entry->d_name + "/comm") >> name;
            threads += name.rfind("ferrovx-", 0) == 0;
        }
        closedir(tasks);
        if (threads == 0) return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
}

} // namespace

int main() {
    every_scheduled_run_happens_once();
    threads_with_a_context_each_share_the_workers();
    CHECK(threads_have_ended());
}
