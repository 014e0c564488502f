// Follows each kind of picture that a page may give to an input, and says when that has changed.
//
// Each follower throws, before it has taken hold of anything, if it is known already that the picture cannot be used.

import { fail } from "../errors.js";
import { checkOrigin } from "./copying.js";

/** @import { Still } from "./copying.js" */

/**
 * @typedef {object} Watcher
 * @property {AbortSignal} signal Aborts when the picture is no longer wanted.
 * @property {() => void} onChange It has another picture, which even a paused player should show.
 * @property {() => void} onMove It has moved on to its next frame.
 * @property {(error: Error) => void} onError It has failed since it was given.
 */

/** @typedef {() => Still} Look Gives the present picture. A side is 0 while there is none. */

/** @type {(image: HTMLImageElement, watcher: Watcher) => Look} */
const followImage = (image, { signal, onChange, onError }) => {
  const broken = "the image could not be loaded";
  if (image.complete && image.getAttribute("src") && !image.naturalWidth) fail(broken);
  if (image.naturalWidth) checkOrigin(image);
  image.addEventListener("load", onChange, { signal });
  image.addEventListener("error", () => onError(new Error(broken)), { signal });
  return () => ({ source: image, width: image.complete ? image.naturalWidth : 0, height: image.naturalHeight });
};

/** @type {(canvas: HTMLCanvasElement | OffscreenCanvas, watcher: Watcher) => Look} */
const followCanvas = (canvas, { onMove }) => {
  if (canvas.width && canvas.height) checkOrigin(canvas);
  return () => {
    // Nothing tells when a canvas has been drawn on, so it counts as changed at every look.
    onMove();
    return { source: canvas, width: canvas.width, height: canvas.height };
  };
};

/** @type {(video: HTMLVideoElement, watcher: Watcher) => Look} */
const followVideo = (video, { signal, onChange, onMove, onError }) => {
  const broken = "the video could not be played";
  if (video.error) fail(broken);
  if (video.videoWidth) checkOrigin(video);
  for (const type of ["loadeddata", "seeked", "resize"]) video.addEventListener(type, onChange, { signal });
  video.addEventListener("error", () => onError(new Error(broken)), { signal });
  let request = 0;
  const onFrame = () => {
    request = 0;
    (video.paused ? onChange : onMove)();
  };
  signal.addEventListener("abort", () => video.cancelVideoFrameCallback(request));
  return () => {
    // Only the first frame after a look is news, so a player that does not draw is not called for every frame.
    request ||= video.requestVideoFrameCallback(onFrame);
    const hasFrame = video.readyState >= video.HAVE_CURRENT_DATA;
    return { source: video, width: hasFrame ? video.videoWidth : 0, height: video.videoHeight };
  };
};

/** @type {(stream: MediaStream, watcher: Watcher) => Look} Its tracks are the page's to stop. */
const followStream = (stream, watcher) => {
  const video = document.createElement("video");
  Object.assign(video, { muted: true, playsInline: true, srcObject: stream });
  watcher.signal.addEventListener("abort", () => (video.srcObject = null));
  video.play().catch(watcher.onError);
  return followVideo(video, watcher);
};

/**
 * A page may close a bitmap or a frame as soon as it has given it, but a new device needs the picture again.
 * @param {Still & { source: ImageBitmap | VideoFrame }} copy
 * @param {Watcher} watcher
 * @returns {Look}
 */
const hold = (copy, { signal }) => {
  signal.addEventListener("abort", () => copy.source.close());
  return () => copy;
};

/** @type {(bitmap: ImageBitmap, watcher: Watcher) => Look} */
const holdBitmap = (bitmap, watcher) => {
  const { width, height } = bitmap;
  if (!width) fail("the bitmap has been closed");
  checkOrigin(bitmap);
  return hold({ source: structuredClone(bitmap), width, height }, watcher);
};

/** @type {(frame: VideoFrame, watcher: Watcher) => Look} No frame is ever from another origin. */
const holdFrame = (frame, watcher) => {
  const { displayWidth: width, displayHeight: height } = frame;
  if (!width) fail("the frame has been closed");
  return hold({ source: frame.clone(), width, height }, watcher);
};

/** @type {Record<string, (picture: any, watcher: Watcher) => Look>} By the name of the picture's interface. */
const FOLLOWERS = {
  HTMLImageElement: followImage,
  HTMLCanvasElement: followCanvas,
  OffscreenCanvas: followCanvas,
  HTMLVideoElement: followVideo,
  MediaStream: followStream,
  // Firefox's, for a stream from a canvas.
  CanvasCaptureMediaStream: followStream,
  ImageBitmap: holdBitmap,
  VideoFrame: holdFrame,
};

/**
 * The function that follows `given`, if that is a picture. This goes by names, as an object from another frame is of
 * that frame's classes.
 * @param {any} given
 * @returns {((picture: any, watcher: Watcher) => Look) | undefined}
 */
export const followerOf = (given) => FOLLOWERS[given?.[Symbol.toStringTag]];
