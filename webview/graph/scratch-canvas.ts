const scratchCanvas = new OffscreenCanvas(1, 1);

/** Copies `image` to the origin of the scratch canvas, from which `drawImage` can scale it. */
export function copyToScratchCanvas(image: ImageData): OffscreenCanvas {
  if (scratchCanvas.width < image.width || scratchCanvas.height < image.height)
    [scratchCanvas.width, scratchCanvas.height] = [
      Math.max(scratchCanvas.width, image.width),
      Math.max(scratchCanvas.height, image.height),
    ];
  const scratchContext = scratchCanvas.getContext('2d', { willReadFrequently: true });
  scratchContext?.clearRect(0, 0, image.width + 1, image.height + 1);
  scratchContext?.putImageData(image, 0, 0);
  return scratchCanvas;
}
