// Twice the box in which a page shows its logo, so that it is sharp on a dense screen.
const pageLimits = { width: 448, height: 128, maxBytes: 16 * 1024 };

// Both keep transparency. A browser that cannot write WebP gives PNG again.
const encodings = [["image/png"], ["image/webp", 0.9], ["image/webp", 0.7]] as const;

/** Returns a picture as a `data:` URL that the API accepts, as large and as exact as fits. */
export async function fitPicture(file: File, { width, height, maxBytes } = pageLimits) {
  const image = new Image();
  image.src = await readAsDataUrl(file);
  await image.decode();
  for (let scale = Math.min(1, width / image.width, height / image.height); ; scale *= 0.8) {
    const canvas = draw(image, scale);
    for (const [type, quality] of encodings) {
      const url = canvas.toDataURL(type, quality);
      if (atob(url.slice(url.indexOf(",") + 1)).length <= maxBytes) return url;
    }
  }
}

function draw(image: HTMLImageElement, scale: number) {
  const canvas = document.createElement("canvas");
  canvas.width = Math.max(1, Math.round(image.width * scale));
  canvas.height = Math.max(1, Math.round(image.height * scale));
  const context = canvas.getContext("2d");
  if (!context) throw new Error("The browser cannot draw.");
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas;
}

// The content security policy allows `data:` images, but not `blob:` ones.
function readAsDataUrl(file: File) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
