  // In the first draw this may run twice, for the sake of `:init`.
  camera.moved = inputs.resized;
  for (var column = 0; column < 4; column++) {
    camera.moved |= u32(any(both[column] != camera.view_projection[column]));
  }
