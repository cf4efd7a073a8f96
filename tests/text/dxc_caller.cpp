// Compiles HLSL with dxcompiler.dll, which validates it with dxil.dll. It runs on Windows, or under Wine.
//
// Each line of standard input is a profile, a space and a path. It writes the disassembly to PATH.dxil, or else the
// errors to PATH.errors.
#include <windows.h>
#include <unknwn.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

namespace {

// The little that is needed of DXC's interface, since MinGW has no header for it.
const GUID COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
const GUID COMPILER_INTERFACE = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
const GUID RESULT_INTERFACE = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

}  // namespace

struct Buffer {
    const void* start;
    SIZE_T size;
    UINT code_page;
};

struct Blob : IUnknown {
    virtual const char* start() = 0;
    virtual SIZE_T size() = 0;
};

struct Result : IUnknown {
    virtual HRESULT status(HRESULT*) = 0;
    virtual HRESULT output(Blob**) = 0;
    virtual HRESULT errors(Blob**) = 0;
};

struct Compiler : IUnknown {
    virtual HRESULT compile(const Buffer*, const wchar_t** arguments, UINT32 count, void* includes, REFIID, Result**) = 0;
    virtual HRESULT disassemble(const Buffer*, REFIID, Result**) = 0;
};

// Gives what a result holds, or its errors, and releases it.
static std::string take(Result* result, bool& succeeded) {
    HRESULT status = E_FAIL;
    result->status(&status);
    succeeded = SUCCEEDED(status);
    Blob* blob = nullptr;
    succeeded ? result->output(&blob) : result->errors(&blob);
    std::string bytes;
    if (blob) {
        bytes.assign(blob->start(), blob->size());
        blob->Release();
    }
    result->Release();
    return bytes;
}

static void judge(Compiler& compiler, const std::wstring& profile, const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    const std::string text(std::istreambuf_iterator<char>(file), {});
    const Buffer source = {text.data(), text.size(), CP_UTF8};
    const wchar_t* arguments[] = {L"-T", profile.c_str(), L"-E", L"main", L"-enable-16bit-types", L"-no-warnings"};
    Result* result = nullptr;
    bool succeeded = false;
    std::string answer = "the compiler crashed";
    if (SUCCEEDED(compiler.compile(&source, arguments, std::size(arguments), nullptr, RESULT_INTERFACE, &result))) {
        answer = take(result, succeeded);
    }
    const Buffer program = {answer.data(), answer.size(), 0};
    if (succeeded && SUCCEEDED(compiler.disassemble(&program, RESULT_INTERFACE, &result))) {
        answer = take(result, succeeded);
    }
    std::ofstream(path + (succeeded ? ".dxil" : ".errors"), std::ios::binary) << answer;
}

int main() {
    using Create = HRESULT (*)(REFCLSID, REFIID, Compiler**);
    const FARPROC create = GetProcAddress(LoadLibraryA("dxcompiler.dll"), "DxcCreateInstance");
    Compiler* compiler = nullptr;
    if (!create || FAILED(reinterpret_cast<Create>(create)(COMPILER_CLASS, COMPILER_INTERFACE, &compiler))) {
        std::cerr << "cannot load dxcompiler.dll\n";
        return 1;
    }
    for (std::string profile, path; std::cin >> profile >> std::ws && std::getline(std::cin, path);) {
        judge(*compiler, std::wstring(profile.begin(), profile.end()), path);
    }
}
