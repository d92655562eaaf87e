// The live view, which follows a sketch held before the camera.

const MOST_MISSES = 8; // frames in a row without a face, before the next one counts as another
const MOST_JUMP = 2; // eye distances between one sighting and the next

export class Camera {
  #stream = null;
  #track = { id: 0, eyes: null, misses: 0 };

  /** `onFrame` takes a picture, and gives what the engine found in it. */
  constructor(video, overlay, onFrame) {
    Object.assign(this, { video, overlay, onFrame });
  }

  get isOn() {
    return Boolean(this.#stream);
  }

  async start() {
    const wanted = { facingMode: "environment", width: { ideal: 1280 }, height: { ideal: 960 } };
    const stream = await navigator.mediaDevices.getUserMedia({ video: wanted });
    this.stop();
    this.video.srcObject = this.#stream = stream;
    this.video.hidden = false;
    await this.video.play();
    this.#follow(stream);
  }

  stop() {
    this.#stream?.getTracks().forEach((track) => track.stop());
    this.video.srcObject = this.#stream = this.#track.eyes = null;
    this.video.hidden = true;
    this.#outline(null);
  }

  async #follow(stream) {
    const video = this.video;
    while (stream === this.#stream) {
      const size = [video.videoWidth, video.videoHeight];
      const next = new Promise((resolve) => video.requestVideoFrameCallback(resolve));
      const found = await this.onFrame(await createImageBitmap(video));
      if (stream !== this.#stream) return;
      const points = found?.landmarks.map((point) => point.map((share, axis) => share * size[axis]));
      this.overlay.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
      this.#outline(points);
      video.dispatchEvent(new CustomEvent("sighting", { detail: { id: this.#identify(points), points } }));
      await next;
    }
  }

  #identify(points) {
    const track = this.#track;
    if (!points) {
      if (++track.misses > MOST_MISSES) track.eyes = null;
      return null;
    }
    const apart = ([x, y], [u, v]) => Math.hypot(x - u, y - v);
    const reach = MOST_JUMP * apart(points[0], points[1]) * (1 + track.misses);
    if (!track.eyes || apart(track.eyes[0], points[0]) > reach) track.id++;
    Object.assign(track, { eyes: points, misses: 0 });
    return track.id;
  }

  #outline(points) {
    let corners = [];
    if (points) {
      const [[leftX, leftY], [rightX, rightY]] = points;
      const [across, down] = [rightX - leftX, rightY - leftY];
      corners = [[-1, -1.8], [2, -1.8], [2, 2], [-1, 2]].map(([u, v]) => [leftX + u * across - v * down, leftY + u * down + v * across]);
    }
    this.overlay.firstElementChild.setAttribute("points", corners.join(" "));
  }
}
