//: iGlobalTime
float iGlobalTime = iTime;

//: iMouseButton
vec4 iMouseButton = vec4(iMouse.z > 0., 0., 0., 0.);

//: isKeyDown isKeyPressed isKeyToggled
uniform sampler2D iKeyboard;
bool isKeyDown(int key) { return texelFetch(iKeyboard, ivec2(key, 0), 0).r > .5; }
bool isKeyPressed(int key) { return texelFetch(iKeyboard, ivec2(key, 1), 0).r > .5; }
bool isKeyToggled(int key) { return texelFetch(iKeyboard, ivec2(key, 2), 0).r > .5; }

//: isKeyReleased
uniform sampler2D iReleasedKeys;
bool isKeyReleased(int key) { return texelFetch(iReleasedKeys, ivec2(key, 0), 0).g > .5; }
