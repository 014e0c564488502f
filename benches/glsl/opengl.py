"""Times a Shadertoy shader through the driver's own OpenGL ES 3, over EGL with no window.

Usage: opengl.py WIDTH HEIGHT TIME < shader.glsl

It prints the renderer's name and the mean of the picture's red, green and blue. Then, for each number that it reads on a line
after the shader's closing NUL, it draws that many frames and prints the seconds that they took.
"""

import ctypes
import sys
import time
from ctypes import byref, c_char_p, c_float, c_int, c_uint, c_void_p

EGL_NONE, EGL_PLATFORM_DEVICE, EGL_OPENGL_ES_API, EGL_CONTEXT_MAJOR_VERSION = 0x3038, 0x313F, 0x30A0, 0x3098
GL_VERTEX_SHADER, GL_FRAGMENT_SHADER, GL_COMPILE_STATUS, GL_RENDERER = 0x8B31, 0x8B30, 0x8B81, 0x1F01
GL_FRAMEBUFFER, GL_RENDERBUFFER, GL_COLOR_ATTACHMENT0, GL_COLOR_BUFFER_BIT = 0x8D40, 0x8D41, 0x8CE0, 0x4000
GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, GL_TRIANGLES = 0x8058, 0x1908, 0x1401, 4

VERTEX = b"""#version 300 es
void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }"""
HEADER = b"""#version 300 es
precision highp float;
precision highp int;
#define HW_PERFORMANCE 1
uniform vec3 iResolution;
uniform float iTime, iTimeDelta, iFrameRate;
uniform int iFrame;
uniform vec4 iMouse, iDate;
out vec4 benchmark_color;
"""
FOOTER = b"\nvoid main() { vec4 c_ = vec4(0); mainImage(c_, gl_FragCoord.xy); benchmark_color = c_; }"

egl = ctypes.CDLL("libEGL.so.1")
egl.eglGetProcAddress.restype = c_void_p


def call(name, *arguments, result=c_int):
    """Calls a function of EGL or OpenGL. A plain number is passed as an int."""
    arguments = [c_int(argument) if isinstance(argument, int) else argument for argument in arguments]
    types = [type(argument) if isinstance(argument, (c_int, c_uint, c_float)) else c_void_p for argument in arguments]
    return ctypes.CFUNCTYPE(result, *types)(egl.eglGetProcAddress(name.encode()))(*arguments)


def open_context():
    """Takes the first device that gives a context. A GPU's comes before Mesa's software one."""
    devices, count = (c_void_p * 16)(), c_int()
    call("eglQueryDevicesEXT", len(devices), devices, byref(count))
    for device in devices[: count.value]:
        display = call("eglGetPlatformDisplayEXT", EGL_PLATFORM_DEVICE, c_void_p(device), None, result=c_void_p)
        display = c_void_p(display)
        if call("eglInitialize", display, None, None) and call("eglBindAPI", EGL_OPENGL_ES_API):
            version = (c_int * 3)(EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE)
            context = call("eglCreateContext", display, None, None, version, result=c_void_p)
            if context and call("eglMakeCurrent", display, None, None, c_void_p(context)):
                return
    sys.exit("no EGL device gives an OpenGL ES 3 context")


def use_program(glsl):
    program = call("glCreateProgram")
    for stage, source in (GL_VERTEX_SHADER, VERTEX), (GL_FRAGMENT_SHADER, HEADER + glsl + FOOTER):
        shader, compiled, log = call("glCreateShader", stage), c_int(), ctypes.create_string_buffer(4096)
        call("glShaderSource", shader, 1, byref(c_char_p(source)), None)
        call("glCompileShader", shader)
        call("glGetShaderiv", shader, GL_COMPILE_STATUS, byref(compiled))
        if not compiled.value:
            call("glGetShaderInfoLog", shader, len(log), None, log)
            sys.exit(log.value.decode(errors="replace"))
        call("glAttachShader", program, shader)
    call("glLinkProgram", program)
    call("glUseProgram", program)
    return program


def use_target(width, height):
    framebuffer, pixels = c_uint(), c_uint()
    call("glGenFramebuffers", 1, byref(framebuffer))
    call("glGenRenderbuffers", 1, byref(pixels))
    call("glBindFramebuffer", GL_FRAMEBUFFER, framebuffer)
    call("glBindRenderbuffer", GL_RENDERBUFFER, pixels)
    call("glRenderbufferStorage", GL_RENDERBUFFER, GL_RGBA8, width, height)
    call("glFramebufferRenderbuffer", GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, pixels)
    call("glViewport", 0, 0, width, height)


def draw(frames):
    """The seconds that so many frames take. Each is flushed, so that no driver can skip one that is covered."""
    start = time.perf_counter()
    for _ in range(frames):
        call("glClear", GL_COLOR_BUFFER_BIT)
        call("glDrawArrays", GL_TRIANGLES, 0, 3)
        call("glFlush")
    call("glFinish")
    return time.perf_counter() - start


def main():
    width, height, seconds = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
    glsl = b"".join(iter(sys.stdin.buffer.readline, b"\0\n"))
    open_context()
    use_target(width, height)
    program = use_program(glsl)
    place = lambda name: call("glGetUniformLocation", program, c_char_p(name))
    call("glUniform3f", place(b"iResolution"), c_float(width), c_float(height), c_float(1))
    for name, value in (b"iTime", seconds), (b"iTimeDelta", 1 / 60), (b"iFrameRate", 60):
        call("glUniform1f", place(name), c_float(value))
    draw(1)
    pixels = ctypes.create_string_buffer(width * height * 4)
    call("glReadPixels", 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels)
    print(call("glGetString", GL_RENDERER, result=c_char_p).decode())
    print(sum(sum(pixels.raw[channel::4]) for channel in range(3)) / (3 * width * height), flush=True)
    for line in sys.stdin.buffer:
        print(draw(int(line)), flush=True)


main()
