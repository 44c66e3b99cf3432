/* Graphs with queues, and gates that hold a user kernel until the test lets it go. For C++. */
#ifndef FERROVX_QUEUES_H
#define FERROVX_QUEUES_H

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <vector>

#include <VX/vx_khr_pipelining.h>

#include "pixels.h"

using Objects = std::vector<vx_reference>;

inline Objects images(vx_context context, size_t count, vx_uint32 width = 8, vx_uint32 height = 8) {
    Objects made(count);
    for (auto &image : made) image = vx_reference(filled_image(context, width, height, 0));
    return made;
}

inline vx_image first(const Objects &objects) { return vx_image(objects[0]); }

inline vx_image open_image(vx_graph graph) { return vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT); }

/* Each list becomes a graph parameter with a queue, in the place of its first object. */
inline vx_status configure(vx_graph graph, std::vector<Objects> lists,
                           vx_enum mode = VX_GRAPH_SCHEDULE_MODE_QUEUE_AUTO) {
    std::vector<vx_graph_parameter_queue_params_t> queues;
    for (auto &list : lists)
        queues.push_back({vx_uint32(queues.size()), vx_uint32(list.size()), list.data()});
    return vxSetGraphScheduleConfig(graph, mode, vx_uint32(queues.size()), queues.data());
}

inline vx_status set_number(vx_graph graph, vx_enum attribute, vx_uint32 value) {
    return vxSetGraphAttribute(graph, attribute, &value, sizeof value);
}

inline vx_status enqueue(vx_graph graph, vx_uint32 index, vx_reference object) {
    return vxGraphParameterEnqueueReadyRef(graph, index, &object, 1);
}

inline vx_reference dequeue(vx_graph graph, vx_uint32 index) {
    vx_reference object;
    vx_uint32 count;
    CHECK_OK(vxGraphParameterDequeueDoneRef(graph, index, &object, 1, &count));
    CHECK_EQ(count, 1);
    return object;
}

inline vx_uint32 done_count(vx_graph graph, vx_uint32 index) {
    vx_uint32 count;
    CHECK_OK(vxGraphParameterCheckDoneRef(graph, index, &count));
    return count;
}

inline vx_reference filled(vx_reference image, int value) {
    vx_pixel_value_t pixel;
    memset(&pixel, value, sizeof pixel);
    CHECK_OK(vxSetImagePixelValues(vx_image(image), &pixel));
    return image;
}

inline vx_uint8 value_of(vx_reference image) { return pixel_at(vx_image(image), 0, 0); }

/* A number that only grows, and that threads wait for. */
class Counter {
    std::mutex mutex;
    std::condition_variable changed;
    int value = 0;

  public:
    int add() {
        std::lock_guard lock(mutex);
        changed.notify_all();
        return ++value;
    }

    void await(int least) {
        std::unique_lock lock(mutex);
        CHECK(changed.wait_for(lock, std::chrono::seconds(100), [&] { return value >= least; }));
    }
};

#endif
