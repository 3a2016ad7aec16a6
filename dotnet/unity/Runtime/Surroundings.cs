using System;
using UnityEngine;

namespace Teem
{
    /// <summary>
    /// A world's bounds, wind, day and budget at one moment. The default has none, and so leaves a pack's own alone.
    /// </summary>
    internal readonly struct Surroundings
    {
        private readonly (bool IsOn, Vector3 Low, Vector3 High, bool Wraps) _bounds;
        private readonly (float Speed, float Direction) _wind;
        private readonly (bool IsOn, float Hour, float Length) _day;
        private readonly int _budget;

        public Surroundings(TeemWorld own)
        {
            _bounds = own.hasBounds ? (true, own.bounds.min, own.bounds.max, own.wraps) : default;
            _wind = own.windSpeed != 0 ? (own.windSpeed, own.windDirection) : default;
            _day = (own.hasDay, own.hour, own.dayLength);
            _budget = Math.Max(own.budget, 0);
        }

        public void ApplyChanges(in Surroundings before, World world)
        {
            if (_wind != before._wind) ApplyWind(world);
            if (_day != before._day && _day.IsOn) world.SetDay(_day.Hour, _day.Length);
            if (_budget != before._budget) world.Budget = _budget;
            if (_bounds == before._bounds) return;
            if (_bounds.IsOn) world.SetBounds(Corner(_bounds.Low, world), Corner(_bounds.High, world), _bounds.Wraps);
            else world.ResetBounds();
        }

        private static Vector3d Corner(Vector3 point, World world) =>
            new(point.x, point.y, world.View == View.ThreeD ? point.z : double.NaN);

        private void ApplyWind(World world)
        {
            if (_wind.Speed == 0)
            {
                world.Set("wind", ReadOnlySpan<double>.Empty);
                return;
            }
            world.Set("wind.speed", _wind.Speed);
            world.Set("wind.direction", _wind.Direction);
        }
    }
}
