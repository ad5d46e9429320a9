//! A picture of one application's window, built only from pixels that are its own.

use x11rb::NONE;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt as _, CreateGCAux, GcontextWrapper, ImageFormat, Rectangle};

use super::{Answer, Area, Server, Window};
use crate::desktop::codes;

const GREY: [u8; 4] = [128, 128, 128, 255];

pub type Layer = (Area, Option<u32>);

#[derive(PartialEq)]
pub struct Picture {
    pub area: Area,
    /// Red, green, blue and alpha.
    pub pixels: Vec<u8>,
    /// Whether another application's window lies over the one that was wanted.
    pub is_covered: bool,
    /// Whether one of the application's windows is still as `wipe` left it.
    pub is_unpainted: bool,
    /// From the back, each with its window if that is the application's.
    pub layers: Vec<Layer>,
}

impl Server {
    /// The window with the application's dialogs and menus over it. Whatever is not the application's is grey.
    pub fn capture(&self, window: u32, process: u32) -> Answer<Picture> {
        let _frozen = self.freeze()?;
        if self.is_locked()? {
            return Err(codes::LOCKED.error("the screen is locked").into());
        }
        let own: Vec<Window> = self.windows(Some(process))?.into_iter().filter(|it| it.is_shown).collect();
        let front = own.iter().find(|it| it.id == window);
        let front = front.ok_or_else(|| codes::NO_WINDOW.error("the window is not on the screen"))?.area;
        let frames = own.iter().map(|it| Ok((self.lineage(it.id)?.pop(), it.id))).collect::<Answer<Vec<_>>>()?;
        let screen = self.area_of(self.root)?;

        let (mut layers, mut area) = (Vec::new(), front);
        for sheet in self.sheets()? {
            let framed = frames.iter().find(|(frame, _)| *frame == Some(sheet.id)).map(|(_, content)| *content);
            let is_own_popup = sheet.is_popup && self.owner_of(sheet.id)? == Some(process);
            if framed == Some(window) {
                (layers, area) = (Vec::new(), front);
            }
            // A menu may reach past the window. The corner stays, since points count from it.
            if let Some(menu) = sheet.area.within(screen).filter(|it| is_own_popup && it.within(front).is_some()) {
                area.width = area.width.max(menu.right() - area.x);
                area.height = area.height.max(menu.bottom() - area.y);
            }
            layers.push((sheet.area, framed.or(is_own_popup.then_some(sheet.id))));
        }

        // Nothing shows past the screen, and a window may claim any size.
        (area.width, area.height) = (area.width.min(2 * screen.width), area.height.min(2 * screen.height));
        let pixels = GREY.repeat((area.width * area.height) as usize);
        layers.retain(|(outline, _)| outline.within(area).is_some());
        let mut picture = Picture { area, pixels, is_covered: false, is_unpainted: false, layers: layers.clone() };
        for (outline, content) in layers {
            picture.blank(outline);
            match content {
                Some(content) => self.copy(content, screen, &mut picture)?,
                None => picture.is_covered |= outline.within(front).is_some(),
            }
        }
        Ok(picture)
    }

    /// Without a compositor, a window keeps the pixels of whatever lay in its place until it is painted, and nothing
    /// tells when it has been. So this makes the application's windows grey, and has it paint them again.
    pub fn wipe(&self, layers: &[Layer]) -> Answer<()> {
        let _frozen = self.freeze()?;
        let screen = self.connection.setup().roots.iter().position(|screen| screen.root == self.root);
        let compositor = format!("_NET_WM_CM_S{}", screen.unwrap_or_default());
        let compositor = self.connection.intern_atom(false, compositor.as_bytes())?.reply()?.atom;
        if self.connection.get_selection_owner(compositor)?.reply()?.owner != NONE {
            return Ok(());
        }
        let grey = CreateGCAux::new().foreground(u32::from_le_bytes(GREY));
        let whole = Rectangle { x: 0, y: 0, width: i16::MAX.unsigned_abs(), height: i16::MAX.unsigned_abs() };
        for window in layers.iter().filter_map(|(_, content)| *content) {
            let brush = GcontextWrapper::create_gc(&self.connection, window, &grey)?;
            self.connection.poly_fill_rectangle(window, brush.gcontext(), &[whole])?;
            self.connection.clear_area(true, window, 0, 0, 0, 0)?.check()?;
        }
        Ok(())
    }

    /// From the window itself, since on the screen others would show through a translucent one.
    fn copy(&self, window: u32, screen: Area, picture: &mut Picture) -> Answer<()> {
        let whole = self.area_of(window)?;
        let Some(part) = whole.within(screen).and_then(|shown| shown.within(picture.area)) else { return Ok(()) };
        let (x, y) = ((part.x - whole.x) as i16, (part.y - whole.y) as i16);
        let (width, height) = (part.width as u16, part.height as u16);
        let image = self.connection.get_image(ImageFormat::Z_PIXMAP, window, x, y, width, height, !0)?.reply()?;
        if !matches!(image.depth, 24 | 32) || image.data.len() != 4 * usize::from(width) * usize::from(height) {
            return Err(codes::REFUSED.error(format!("a screen of {} bits cannot be captured", image.depth)).into());
        }
        for (row, source) in picture.rows(part).zip(image.data.chunks_exact(4 * usize::from(width))) {
            for (pixel, &[blue, green, red, _]) in row.iter_mut().zip(source.as_chunks().0) {
                *pixel = [red, green, blue, u8::MAX];
            }
        }
        let is_grey = picture.rows(part).all(|row| row.iter().all(|pixel| *pixel == GREY));
        picture.is_unpainted |= is_grey;
        Ok(())
    }
}

impl Picture {
    pub fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder =
            png::Encoder::new(&mut bytes, self.area.width.unsigned_abs(), self.area.height.unsigned_abs());
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels)?;
        writer.finish()?;
        Ok(bytes)
    }

    pub fn blank(&mut self, area: Area) {
        if let Some(part) = area.within(self.area) {
            self.rows(part).for_each(|row| row.fill(GREY));
        }
    }

    /// Of a part that lies within the picture.
    fn rows(&mut self, part: Area) -> impl Iterator<Item = &mut [[u8; 4]]> {
        let (left, top) = ((part.x - self.area.x) as usize, (part.y - self.area.y) as usize);
        let rows = self.pixels.as_chunks_mut().0.chunks_exact_mut(self.area.width as usize);
        rows.skip(top).take(part.height as usize).map(move |row| &mut row[left..left + part.width as usize])
    }
}
