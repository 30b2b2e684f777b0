// The tool of the bake scenarios: step SOURCE OUTPUT DEPFILE. It copies the source, whose first
// line is a comment that names its includes, and writes those in the depfile. It is as cheap as a
// process can be, so that the build system's own cost shows.

#include <cstdio>
#include <cstring>

int main(int count, char** words) {
    std::FILE* source = count == 4 ? std::fopen(words[1], "rb") : nullptr;
    std::FILE* output = source ? std::fopen(words[2], "wb") : nullptr;
    std::FILE* depfile = output ? std::fopen(words[3], "wb") : nullptr;
    if (!depfile) return 1;
    char text[4096] = {};
    std::fwrite(text, 1, std::fread(text, 1, sizeof text - 1, source), output);
    const char* includes = text + std::strspn(text, "/ ");
    std::fprintf(depfile, "%s: %.*s\n", words[2], int(std::strcspn(includes, "\n")), includes);
    return std::fclose(output) | std::fclose(depfile);
}
