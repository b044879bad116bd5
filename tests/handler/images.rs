//! `view` of an image.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

fn png(width: u32) -> Vec<u8> {
    [b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR", &width.to_be_bytes()[..], b"\0\0\0\x01"].concat()
}

fn jpeg(width: u16) -> Vec<u8> {
    [b"\xFF\xD8\xFF\xE0\0\x04ab\xFF\xC0\0\x11\x08\0\x01", &width.to_be_bytes()[..]].concat()
}

#[test]
fn the_media_type_comes_from_the_bytes() {
    on_each_store(|bench| {
        for (path, bytes, media_type) in [
            ("/memories/a.png", png(8000), "image/png"),
            ("/memories/b.PNG", jpeg(8000), "image/jpeg"),
            ("/memories/c.Jpg", png(1), "image/png"),
            ("/memories/d.jpeg", b"GIF89a\x01\0\x01\0\0\0".into(), "image/gif"),
            ("/memories/e.jpg", b"RIFF\x20\0\0\0WEBPVP8 ".into(), "image/webp"),
        ] {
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
fn text_that_is_named_like_an_image_is_shown_as_text() {
    on_each_store(|bench| {
        for text in ["x", "not really an image", "GIF89a is a format"] {
            bench.put("/memories/a.png", text);
            assert_eq!(body(&bench.ok(view("/memories/a.png"))), format!("     1\t{text}"));
        }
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
        for bytes in [heavy, png(8001), jpeg(8001)] {
            bench.put("/memories/a.png", bytes);
            bench.refused("image-too-large", view("/memories/a.png"));
        }
    });
}
