//! `view` of an image.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

fn png(width: u32) -> Vec<u8> {
    [b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR", &width.to_be_bytes()[..], b"\0\0\0\x01"].concat()
}

fn jpeg(width: u16) -> Vec<u8> {
    [b"\xFF\xD8\xFF\xE0\0\x04ab\xFF\xC0\0\x11\x08\0\x01", &width.to_be_bytes()[..]].concat()
}

fn gif(height: u16) -> Vec<u8> {
    [b"GIF89a\x01\0", &height.to_le_bytes()[..], b"\x80\0\0"].concat()
}

/// One of each kind: lossy, lossless and extended.
fn webps(width: u32, height: u32) -> [Vec<u8>; 3] {
    let lossy = (width | height << 16).to_le_bytes();
    let lossless = ((width - 1) | (height - 1) << 14).to_le_bytes();
    let extended = (u64::from(width - 1) | u64::from(height - 1) << 24).to_le_bytes();
    [
        (&b"VP8 \x20\0\0\0\0\0\0\x9D\x01\x2A"[..], &lossy[..]),
        (b"VP8L\x20\0\0\0\x2F", &lossless),
        (b"VP8X\x0A\0\0\0\0\0\0\0", &extended),
    ]
    .map(|(chunk, sides)| [b"RIFF\x80\0\0\0WEBP", chunk, sides].concat())
}

#[test]
fn the_media_type_comes_from_the_bytes() {
    on_each_store(|bench| {
        for (path, bytes, media_type) in [
            ("/memories/a.png", png(8000), "image/png"),
            ("/memories/b.PNG", jpeg(8000), "image/jpeg"),
            ("/memories/c.Jpg", png(1), "image/png"),
            ("/memories/d.jpeg", gif(8000), "image/gif"),
        ]
        .into_iter()
        .chain(webps(8000, 8000).map(|bytes| ("/memories/e.jpg", bytes, "image/webp")))
        {
            bench.put(path, &bytes);
            let data = BASE64_STANDARD.encode(bytes);
            let source = json!({"type": "base64", "media_type": media_type, "data": data});
            let result = json!(bench.handler.handle(&view(path)));
            assert_eq!(result["content"], json!([{"type": "image", "source": source}]));
            assert_eq!(result["is_error"], false);
        }
    });
}

#[test]
fn nothing_that_a_model_writes_is_sent_as_an_image() {
    on_each_store(|bench| {
        let bench = bench.with(|handler| handler.with_overwrite(true));
        for text in
            ["x", "\u{89}PNG", "GIF89a is a format", "GIF89a\x01\0\x01\0", "RIFF\0\0\0\0WEBPé"]
        {
            bench.ok(create("/memories/a.png", text));
            assert_eq!(body(&bench.ok(view("/memories/a.png"))), format!("     1\t{text}"));
        }
        // Reading stops inside one of these characters.
        bench.ok(create("/memories/a.png", &format!("GIF89a\0{}", "é".repeat(2_000_000))));
        assert!(body(&bench.ok(view("/memories/a.png"))).starts_with("     1\tGIF89a\0é"));
    });
}

#[test]
fn an_image_that_the_api_would_refuse_is_not_sent() {
    on_each_store(|bench| {
        let mut heavy = png(1);
        heavy.resize(3_932_160, 0);
        bench.put("/memories/a.png", &heavy);
        bench.ok(view("/memories/a.png"));
        heavy.push(0);
        let webps = [webps(8001, 1), webps(1, 8001)].concat();
        for bytes in [heavy, png(8001), jpeg(8001), gif(8001)].into_iter().chain(webps) {
            bench.put("/memories/a.png", bytes);
            bench.refused("image-too-large", view("/memories/a.png"));
        }
    });
}
