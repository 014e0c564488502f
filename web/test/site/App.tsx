// A page as a React developer would write it. The server renders it, and the browser hydrates it.

import "pngine-player";

import type { PnginePlayerElement } from "pngine-player";
import { useEffect, useRef, useState } from "react";

export function App() {
  const tag = useRef<PnginePlayerElement>(null);
  const [status, setStatus] = useState("");
  const [isPaused, setPaused] = useState(false);
  // React adds a custom element's listeners when it makes one, but not when it hydrates one.
  useEffect(() => {
    tag.current!.onpause = () => setStatus(`paused, with ${tag.current?.player?.controls.length} control`);
  }, []);
  return (
    <main>
      <pngine-player ref={tag} className="hero" program="/site/hero.png" fps={30} density={1.5} paused={isPaused}>
        <picture>
          <img src="/site/poster.png" alt="A flag" width={200} height={100} />
        </picture>
      </pngine-player>
      <button onClick={() => setPaused(true)}>Pause</button>
      <output>{status}</output>
    </main>
  );
}

export const withListener = <pngine-player onerror={({ message }) => alert(message)} />;

// @ts-expect-error: the attributes have types.
export const wrong = <pngine-player loading="soon" />;
