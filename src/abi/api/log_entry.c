/* The variadic half of vxAddLogEntry; see log_entry.rs. */
#include <stdarg.h>
#include <stdio.h>

#include <VX/vx_types.h>

/* The linker gives a symbol the strictest visibility of any mention, so this also hides the Rust side. */
#pragma GCC visibility push(hidden)

void ferrovx_log_text(vx_reference reference, vx_status status, const char *text);

void ferrovx_log_formatted(vx_reference reference, vx_status status, const char *format, ...) {
    if (format == NULL) return;
    char text[VX_MAX_LOG_MESSAGE_LEN];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length >= 0) ferrovx_log_text(reference, status, text);
}

#pragma GCC visibility pop
