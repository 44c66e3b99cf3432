/* Checks shared by the C and C++ tests. A failed check says what and where, and ends the program. */
#ifndef FERROVX_CHECK_H
#define FERROVX_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <VX/vx.h>

#define FAIL(...)                                                                                            \
    (fprintf(stderr, "%s:%d: in %s: ", __FILE__, __LINE__, __func__), fprintf(stderr, __VA_ARGS__),          \
     fputc('\n', stderr), exit(EXIT_FAILURE))

#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))

/* Compares integers, enumerators or handles. */
#define CHECK_EQ(actual, expected)                                                                           \
    do {                                                                                                     \
        long long actual_ = (long long)(actual), expected_ = (long long)(expected);                          \
        if (actual_ != expected_) FAIL("%s is %lld, not %s (%lld)", #actual, actual_, #expected, expected_); \
    } while (0)

/* Checks the status of a call, or that of an object just created. */
#define CHECK_STATUS(call, expected) CHECK_EQ(call, expected)
#define CHECK_OK(call) CHECK_EQ(call, VX_SUCCESS)
#define CHECK_CREATED(object) CHECK_OK(vxGetStatus((vx_reference)(object)))

/* Checks that the log has had `part` in it since capture_log or clear_log. */
#define CHECK_LOGGED(part)                                                                                   \
    (strstr(captured_log()->text, part) ? (void)0                                                            \
                                        : FAIL("the log lacks \"%s\":\n%s", part, captured_log()->text))

/* Checks that a call, or the creation of an object, fails with `status` and logs `part`. Needs capture_log.
 */
#define CHECK_REFUSED(call, status, part)                                                                    \
    do {                                                                                                     \
        clear_log();                                                                                         \
        CHECK_STATUS(call, status);                                                                          \
        CHECK_LOGGED(part);                                                                                  \
    } while (0)
#define CHECK_NOT_CREATED(object, status, part)                                                              \
    CHECK_REFUSED(vxGetStatus((vx_reference)(object)), status, part)

/* Checks an attribute of an integer type, which `query` reads from `object`. */
#define CHECK_ATTRIBUTE(query, object, attribute, type, expected)                                            \
    do {                                                                                                     \
        type value_;                                                                                         \
        CHECK_OK(query(object, attribute, &value_, sizeof value_));                                          \
        CHECK_EQ(value_, expected);                                                                          \
    } while (0)

#define CHECK_SAME_BYTES(actual, expected, size) CHECK(memcmp(actual, expected, size) == 0)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct {
    int entries;
    vx_reference last_reference;
    vx_status last_status;
    char text[16 * VX_MAX_LOG_MESSAGE_LEN]; /* One entry a line. */
} log_capture;

static inline log_capture *captured_log(void) {
    static log_capture capture;
    return &capture;
}

static inline void clear_log(void) { memset(captured_log(), 0, sizeof(log_capture)); }

static inline void VX_CALLBACK append_to_log(vx_context context, vx_reference reference, vx_status status,
                                             const vx_char *message) {
    (void)context;
    log_capture *capture = captured_log();
    size_t used = strlen(capture->text);
    snprintf(capture->text + used, sizeof capture->text - used, "%s\n", message);
    capture->entries++;
    capture->last_reference = reference;
    capture->last_status = status;
}

/* Sends the context's log to captured_log(), which starts empty. */
static inline void capture_log(vx_context context) {
    clear_log();
    vxRegisterLogCallback(context, append_to_log, vx_false_e);
}

#endif
