const loaded = Promise.allSettled([...document.images].map((image) => image.decode()));
document.getElementById("print").addEventListener("click", () => loaded.then(() => print()));
