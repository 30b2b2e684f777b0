// Checks that hold in every build. A test runs in a scratch folder that holds walker.gltf.
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(...)                                                            \
    do {                                                                      \
        if (!(__VA_ARGS__)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
            abort();                                                          \
        }                                                                     \
    } while (0)

#ifdef __cplusplus
inline void require(const dg::Status& status, const char* file, int line) {
    if (status.ok()) return;
    fprintf(stderr, "%s:%d: %s\n", file, line, status.message().c_str());
    abort();
}
#define OK(...) require((__VA_ARGS__), __FILE__, __LINE__)
#else
#define OK(...) CHECK((__VA_ARGS__) == DG_OK)
#define TEXT(literal) ((dg_string){literal, sizeof literal - 1})
#endif

#define PASSED() (puts("all checks hold"), 0)

#endif
